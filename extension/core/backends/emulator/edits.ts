// Changes to tokens of preprocessed text. None adds or removes a line.
import type { Token } from '../../source/lexer';

export class Edits {
  private readonly edits = new Map<Token, { before: string; text: string; after: string }>();

  private of(token: Token | undefined): { before: string; text: string; after: string } {
    const edit = (token && this.edits.get(token)) ?? { before: '', text: token?.text ?? '', after: '' };
    if (token) this.edits.set(token, edit);
    return edit;
  }

  prepend(token: Token | undefined, text: string): void {
    this.of(token).before += text;
  }

  append(token: Token | undefined, text: string): void {
    this.of(token).after += text;
  }

  /** It goes inside all that has been put round those tokens. */
  wrap(tokens: Token[], before: string, after: string): void {
    const last = this.of(tokens.at(-1));
    this.prepend(tokens[0], before);
    last.after = after + last.after;
  }

  /** `text` takes the first token's place. What lies between the tokens stays, line breaks included. */
  replace(tokens: (Token | undefined)[], text = ''): void {
    for (const [index, token] of tokens.entries()) this.of(token).text = index === 0 ? text : '';
  }

  /** As `replace`, and with whatever was added to those tokens. */
  overrule(tokens: Token[], text: string): void {
    for (const token of tokens) this.edits.delete(token);
    this.replace(tokens, text);
  }

  apply(source: string): string {
    let at = 0;
    const pieces = [...this.edits]
      .sort(([a], [b]) => a.start - b.start)
      .map(([token, { before, text, after }]) => {
        const piece = source.slice(at, token.start) + before + text + after;
        at = token.end;
        return piece;
      });
    return pieces.join('') + source.slice(at);
  }
}

export function refusal(feature: string): string {
  return `glider_emu_refuse(${JSON.stringify(feature)})`;
}
