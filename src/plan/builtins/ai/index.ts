import type { Builtin } from '../definition.ts';
import { classify } from './classify.ts';
import { extract } from './extract.ts';
import { classifyPages, segment, split } from './pages.ts';
import { parse, parseV2 } from './parse.ts';
import { vision } from './vision.ts';

export const aiBuiltins: Builtin[] = [parse, parseV2, extract, classify, classifyPages, split, segment, vision];
