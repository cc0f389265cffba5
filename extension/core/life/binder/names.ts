// What people call the things that a Life kernel takes.

export const sizeName =
  /size|width|height|rows?|col|side|dim|len|cells|total|count|words|pitch|^_?[nmwhxy]_?$|^n_?[xy]$/i;
export const widthName = /width|col|^w$|x$/i;
export const heightName = /height|rows|^h$|y$/i;
export const sideName = /width|height|rows|col|^[wh]$|^n_?[xy]$|_[xy]$/i;
export const totalName = /total|cells|area|count|len/i;
export const pitchName = /pitch|stride|^ld[a-z]?$/i;
export const outputName = /out|next|new|dst|dest|buf|res|tmp|temp|updated/i;
export const pictureName = /pix|colou?r|rgb|image|img|screen|canvas|bitmap/i;
/** A count that may be 1. */
export const generationsName = /per_?thread|gen|iter|step|rounds|turns|ticks/i;

/** In lower case, with spaces between them. The forms below are for these. */
export function wordsOf(name: string): string {
  return name
    .replace(/(?<=[a-z])(?=[A-Z])|_/g, ' ')
    .toLowerCase()
    .trim();
}

export const offsetName = /\b(offset|start|first|begin|rank|index|idx)/;
export const counterName =
  /\b(changed?|changes|flag|counter|population|stats?|done|stable|(alive|live) ?(count|cells)|cells ?alive|num (alive|live))\b/;
export const birthName = /\b(birth|born|repro)/;
export const survivalName = /\b(surviv|stay|keep)/;
export const ruleName = /\b(rule|table|lut|lookup)/;
const settingName =
  /\b(seed|n?threads?|n?blocks?|tile|a?live|dead|wall|wrap|torus|toroidal|periodic|flag|mode|under|over|threshold|neighbou?r)/;

export function isOtherThanSize(name: string): boolean {
  const forms = [offsetName, birthName, survivalName, ruleName, settingName];
  return generationsName.test(name) || forms.some((form) => form.test(wordsOf(name)));
}
