import type { Builtin } from '../definition.ts';
import { jsonToXlsx } from './json-to-xlsx.ts';
import { regexExtract } from './regex-extract.ts';
import { script } from './script.ts';
import { template } from './template.ts';
import { textChunker } from './text-chunker.ts';
import { xlsxToJson } from './xlsx-to-json.ts';

export const transformsBuiltins: Builtin[] = [script, textChunker, regexExtract, template, xlsxToJson, jsonToXlsx];
