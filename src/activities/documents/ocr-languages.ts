import { createRequire } from 'node:module';
import { FailureError } from '../../plan/failure.ts';

/** Tesseract's names for the scripts of Chinese; its other names are ISO 639-2 codes. */
const chinese: Record<string, string> = { Hans: 'chi_sim', Hant: 'chi_tra' };

const isoCodes =
  `afr ara aze bel ben bos bul cat ces cym dan deu ell eng est eus fas fin fra gle glg guj heb hin hrv hun hye
  ind isl ita jpn kan kat kaz kor lav lit mal mar mkd mlt msa nld nor pol por ron rus slk slv spa sqi srp swa swe tam
  tel tha tur ukr urd vie`.split(/\s+/);

/** The installed data for a language given as `de`, `de-AT` or `deu`. Tesseract itself would download what is missing. */
export function ocrData(language: string): { code: string; path: string } {
  const code = codeOf(language.toLowerCase());
  if (!code) {
    throw new FailureError(
      'unsupported_language',
      `OCR does not know the language "${language}"; use a code such as de or deu.`,
    );
  }
  const name = `@tesseract.js-data/${code}`;
  try {
    return { code, path: createRequire(import.meta.url).resolve(`${name}/4.0.0_best_int/${code}.traineddata.gz`) };
  } catch {
    throw new FailureError(
      'unsupported_language',
      `OCR has no data for the language "${language}"; install ${name} beside stepwell.`,
    );
  }
}

function codeOf(language: string): string | undefined {
  if (/^[a-z]{3}(_[a-z]+)*$/.test(language)) return language;
  if (!/^[a-z]{2}(-[a-z]{4})?(-[a-z]{2})?$/.test(language)) return undefined;
  const locale = new Intl.Locale(language).maximize();
  return chinese[locale.script ?? ''] ?? isoCodes.find((code) => new Intl.Locale(code).language === locale.language);
}
