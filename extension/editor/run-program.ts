// Run Program and Check, in a terminal of its own that shows the output and takes the input.
import path from 'node:path';
import * as vscode from 'vscode';
import { messageOf } from '../core/failure';
import { LineEditor } from '../core/line-editor';
import { checkFile } from '../core/operations/check';
import { runFileProgram } from '../core/operations/run';
import type { Report } from '../core/report';
import { formatReport } from '../core/report-text';
import type { ProgramConsole } from '../core/run/runner';
import { splitWords } from '../core/settings';
import { shorten, type Glider, type Subscription } from './glider';

class ProgramTerminal implements vscode.Pseudoterminal, ProgramConsole {
  private readonly written = new vscode.EventEmitter<string>();
  readonly onDidWrite = this.written.event;
  /** Output from before VS Code opened the terminal, which it would drop. */
  private early?: string = '';
  private editor?: LineEditor;
  private isMidLine = false;
  /** All that the program was sent. */
  input = '';

  constructor(private stop?: () => void) {}

  open(): void {
    const { early = '' } = this;
    this.early = undefined;
    this.written.fire(early);
  }

  close(): void {
    this.stop?.();
    this.written.dispose();
  }

  handleInput(keys: string): void {
    if (this.editor) this.editor.type(keys);
    else if (keys === '\x03') this.stop?.();
  }

  onOutput({ text }: { text: string }): void {
    const lines = text.replace(/\r?\n/g, '\r\n');
    if (this.early === undefined) this.written.fire(lines);
    else this.early += lines;
    if (text !== '') this.isMidLine = !text.endsWith('\n');
  }

  onStart(send: (text: string | null) => void): void {
    const echo = (text: string): void => {
      this.onOutput({ text });
    };
    this.editor = new LineEditor({
      echo,
      send: (text) => {
        this.input += text ?? '';
        send(text);
      },
      interrupt: () => this.stop?.(),
    });
  }

  /** Glider's own words are in colour, to set them apart from the program's. */
  say(lines: string[]): void {
    this.onOutput({ text: `${this.isMidLine ? '\n' : ''}\x1b[36m${lines.join('\n')}\x1b[0m\n` });
  }

  finish(report: Report | undefined): void {
    this.editor = this.stop = undefined;
    this.say(report ? ['', ...formatReport(report, shorten)] : ['Stopped.']);
  }
}

const argumentsKey = 'programArguments.v1';

export function registerRunProgram(glider: Glider): Subscription[] {
  const terminals = new Map<string, vscode.Terminal>();
  const { workspaceState } = glider.context;
  const argumentLines = (): Record<string, string | undefined> => workspaceState.get(argumentsKey, {});
  const runProgram = async (
    { uri: { fsPath: file } }: vscode.TextDocument,
    operation = runFileProgram,
  ): Promise<Report | undefined> => {
    const line = argumentLines()[file] ?? '';
    const given = splitWords(line);
    const stopping = new AbortController();
    const pty = new ProgramTerminal(() => {
      stopping.abort();
    });
    terminals.get(file)?.dispose();
    const terminal = vscode.window.createTerminal({
      name: path.basename(file),
      iconPath: new vscode.ThemeIcon('chip'),
      pty,
      isTransient: true,
    });
    terminals.set(file, terminal);
    terminal.show();
    pty.say([`Building and running ${`${path.basename(file)} ${line}`.trim()}. Ctrl+C stops it.`]);
    const report = await glider.start(file, (run) => {
      stopping.signal.addEventListener('abort', () => {
        // By now a newer run of this file may have taken over, and that one must go on.
        if (!run.signal.aborted) glider.workbench.stop(file);
      });
      return operation(file, { arguments: given, console: pty })(run);
    });
    pty.finish(report);
    if (report?.program && !report.checkedBy) {
      const seconds = pty.input === '' ? report.program.wallNs / 1e9 : undefined;
      glider.programRuns.set(file, { arguments: given, input: pty.input, seconds });
    }
    return report;
  };
  const askAndRun = async (document: vscode.TextDocument): Promise<Report | undefined> => {
    const file = document.uri.fsPath;
    const line = await vscode.window.showInputBox({
      title: `Arguments for ${path.basename(file)}`,
      prompt: 'Quotes group words. They are kept for later runs.',
      value: argumentLines()[file],
      validateInput(text) {
        try {
          splitWords(text);
          return undefined;
        } catch (error) {
          return messageOf(error);
        }
      },
    });
    if (line === undefined) return undefined;
    await workspaceState.update(argumentsKey, { ...argumentLines(), [file]: line });
    return runProgram(document);
  };
  return [
    glider.fileCommand('runProgram', (document) => runProgram(document)),
    glider.fileCommand('check', (document) => runProgram(document, checkFile)),
    glider.fileCommand('runProgramWithArguments', askAndRun),
    new vscode.Disposable(() => {
      for (const terminal of terminals.values()) terminal.dispose();
    }),
  ];
}
