// Consoles for a program that nobody is typing to, and for listening in on one.
import type { ProgramConsole } from '../device/runner';

/** Gives `input` at once, and then ends it. */
export function consoleWithInput(input = '', onOutput: ProgramConsole['onOutput'] = () => undefined): ProgramConsole {
  return {
    onOutput,
    onStart(send) {
      send(input);
      send(null);
    },
  };
}

/** The same console, but `onInput` hears what it sends. */
export function listeningTo(console: ProgramConsole, onInput: (text: string) => void): ProgramConsole {
  return {
    isKeyboard: console.isKeyboard,
    onOutput: console.onOutput.bind(console),
    onStart:
      console.onStart &&
      ((send) => {
        console.onStart?.((text) => {
          onInput(text ?? '');
          send(text);
        });
      }),
  };
}
