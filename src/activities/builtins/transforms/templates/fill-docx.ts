import { randomUUID } from 'node:crypto';
import Docxtemplater from 'docxtemplater';
import PizZip from 'pizzip';
import { FailureError, messageOf } from '../../../../plan/failure.ts';
import type { Json, JsonObject } from '../../../../plan/json.ts';
import { escapeXml } from '../../../documents/office/xml.ts';
import { lookUp, shown } from './placeholder.ts';

interface Settings {
  data: JsonObject;
  highlightNotFound: boolean;
  notFoundText: string;
}

/** The run properties that the format puts after a highlight. */
const afterHighlight =
  /<w:(u|effect|bdr|shd|fitText|vertAlign|rtl|cs|em|lang|eastAsianLayout|specVanish|oMath|rPrChange)\b|<w14:|$/;

/** Adds the placeholders that have no value to `missing`. */
export function fillDocx(file: Uint8Array, filename: string, settings: Settings, missing: Set<string>): Uint8Array {
  const marker = randomUUID();
  const zip = new PizZip(file);
  try {
    new Docxtemplater(zip, {
      paragraphLoop: true,
      linebreaks: true,
      stripInvalidXMLChars: true,
      errorLogging: false,
      parser: (tag: string, meta?: { tag?: { module?: string } }) => {
        const path = tag.trim();
        const module = meta?.tag?.module;
        if (module === 'rawxml') throw new Error(`{@${path}} would insert data as XML, which is not supported`);
        return {
          get: (scope: Json): Json | undefined => {
            const value = path === '.' ? scope : lookUp(scope, path);
            return module || value === undefined || value === null ? value : shown(value);
          },
        };
      },
      nullGetter: (part) => {
        if (part.module) return '';
        missing.add(part.value.trim());
        return marker;
      },
    }).render(settings.data);
  } catch (error) {
    throw new FailureError('invalid_template', `${filename} cannot be filled: ${explain(error)}.`);
  }
  for (const part of missing.size ? zip.file(/\.xml$/) : []) {
    const xml = part.asText();
    if (xml.includes(marker)) zip.file(part.name, markMissing(xml, marker, settings));
  }
  return zip.generate({ type: 'uint8array', compression: 'DEFLATE' });
}

function explain(error: unknown): string {
  const { properties } = error as { properties?: { errors?: unknown[]; rootError?: unknown; explanation?: string } };
  if (properties?.errors) return properties.errors.slice(0, 5).map(explain).join('; ');
  return properties?.rootError ? explain(properties.rootError) : (properties?.explanation ?? messageOf(error));
}

/** To be highlighted, the stand-in text becomes a run of its own, styled like the one that it was in. */
function markMissing(xml: string, marker: string, { highlightNotFound, notFoundText }: Settings): string {
  const text = escapeXml(notFoundText);
  const runs = xml.split(/(?=<w:r[ >])/).map((run) => {
    const end = run.indexOf('</w:r>');
    if (!highlightNotFound || end < 0 || !run.includes(marker)) return run;
    const style = /<w:rPr>(.*)<\/w:rPr>/s.exec(run.slice(0, end))?.[1] ?? '';
    const highlighted = style
      .replace(/<w:highlight [^>]*>/, '')
      .replace(afterHighlight, '<w:highlight w:val="yellow"/>$&');
    const next = (properties: string): string =>
      `</w:t></w:r><w:r><w:rPr>${properties}</w:rPr><w:t xml:space="preserve">`;
    return (
      run
        .slice(0, end)
        .split(marker)
        .join(`${next(highlighted)}${text}${next(style)}`) + run.slice(end)
    );
  });
  return runs.join('').split(marker).join(text);
}
