/** A Life-like rule. Bit n of each set: with n live neighbours. */
export interface Rule {
  birth: number;
  survival: number;
}

export const conway: Rule = { birth: 1 << 3, survival: (1 << 2) | (1 << 3) };

export function sameRule(a: Rule, b: Rule): boolean {
  return a.birth === b.birth && a.survival === b.survival;
}

function toSet(digits = ''): number {
  return Array.from(digits).reduce((set, digit) => set | (1 << Number(digit)), 0);
}

/** Reads B3/S23, S23/B3, B3S23, the older 23/3, and Conway's rule by name. */
export function parseRule(text: string): Rule | undefined {
  const plain = text
    .trim()
    .toLowerCase()
    .replace(/ ?\/ ?/g, '/');
  if (/^((conway('?s)? ?)?(game of )?life|conway('?s)?)$/.test(plain)) return conway;
  const forms = [
    /^b(?<b>[0-8]*)(?:\/?s(?<s>[0-8]*)|\/)?$/,
    /^s(?<s>[0-8]*)\/?b(?<b>[0-8]*)$/,
    /^(?<s>[0-8]*)\/(?<b>[0-8]*)$/,
  ];
  const groups = forms.map((form) => form.exec(plain)?.groups).find(Boolean);
  return groups && { birth: toSet(groups.b), survival: toSet(groups.s) };
}

/** In words, the family of a rule that `parseRule` does not read. */
export function familyOf(text: string): string | undefined {
  const families: [form: RegExp, words: string][] = [
    [/^[bs]?\d*\/[bs]?\d*\/[cg]?\d+$/i, 'a Generations rule'],
    [/^[bs]?\d*\/?[bs]?\d*h$/i, 'a hexagonal rule'],
    [/^[bs]?\d*\/?[bs]?\d*v$/i, 'a von Neumann rule'],
    [/^(b\d[-\dcekainyqjrtwz]*\/?s[-\dcekainyqjrtwz]*$(?<=[cekainyqjrtwz].*)|map.{6})/i, 'a non-totalistic rule'],
    [/^r\d+,c\d/i, 'a Larger than Life rule'],
    [/^w\d+$/i, 'a one-dimensional rule'],
  ];
  return families.find(([form]) => form.test(text))?.[1];
}

export function formatRule({ birth, survival }: Rule): string {
  const digits = (set: number): string => [0, 1, 2, 3, 4, 5, 6, 7, 8].filter((count) => (set >> count) & 1).join('');
  return `B${digits(birth)}/S${digits(survival)}`;
}

export function nextState(rule: Rule, alive: number, neighbours: number): number {
  return ((alive ? rule.survival : rule.birth) >> neighbours) & 1;
}

export function notARule(text: string): string {
  return `"${text}" is not a rule that Glider runs. It takes two-state B/S rules, such as B36/S23.`;
}
