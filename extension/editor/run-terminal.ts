// A terminal for one run: it shows a program's output, takes its input, and ends with the report.
import path from 'node:path';
import * as vscode from 'vscode';
import type { ProgramConsole } from '../core/device/runner';
import type { Report } from '../core/report/report';
import type { Request } from '../core/requests/request';
import { formatDiagnostic, formatResults } from '../core/text/report-text';
import { shorten, type Glider } from './glider';
import { LineEditor } from './line-editor';

/** ANSI's red, yellow and cyan. */
const colours = { error: 31, warning: 33, info: 36 };

export class RunTerminal implements vscode.Pseudoterminal, ProgramConsole {
  private readonly written = new vscode.EventEmitter<string>();
  readonly onDidWrite = this.written.event;
  /** Output from before VS Code opened the terminal, which it would drop. */
  private early?: string = '';
  private editor?: LineEditor;
  /** Keys that came while the program was being built. */
  private typedAhead = '';
  private isMidLine = false;
  readonly isKeyboard = true;
  /** All that the program was sent. */
  input = '';

  private readonly stopper = new AbortController();

  async run(glider: Glider, file: string, request: Request | (() => Request)): Promise<Report | undefined> {
    const report = await glider.start(file, request, { console: this, signal: this.stopper.signal });
    this.conclude(report);
    return report;
  }

  conclude(report: Report | undefined): void {
    this.editor = undefined;
    // The lenses have each kernel's figures. Here they would push a program's own output out of sight.
    const brief = report?.program ? { ...report, kernels: report.kernels?.filter(({ capture }) => capture) } : report;
    this.say(brief ? ['', ...formatResults(brief, shorten)] : ['Stopped.']);
    for (const one of report?.diagnostics ?? []) this.say([formatDiagnostic(one, shorten)], one.severity);
  }

  open(): void {
    const { early = '' } = this;
    this.early = undefined;
    this.written.fire(early);
  }

  close(): void {
    this.stopper.abort();
    this.written.dispose();
  }

  handleInput(keys: string): void {
    if (this.editor) this.editor.type(keys);
    else if (keys === '\x03') this.stopper.abort();
    else if (!keys.startsWith('\x1b')) this.typedAhead += keys;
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
      interrupt: () => {
        this.stopper.abort();
      },
    });
    this.editor.type(this.typedAhead);
    this.typedAhead = '';
  }

  /** Glider's own words are in colour, to set them apart from the program's. The names in them steer no terminal. */
  say(lines: string[], severity: keyof typeof colours = 'info'): void {
    const text = lines.join('\n').replace(/[^\P{Cc}\n\t]/gu, '\ufffd');
    this.onOutput({ text: `${this.isMidLine ? '\n' : ''}\x1b[${colours[severity]}m${text}\x1b[0m\n` });
  }
}

/** Each file has one, which its next run replaces. */
export class RunTerminals implements vscode.Disposable {
  private readonly terminals = new Map<string, { terminal: vscode.Terminal; pty: RunTerminal }>();

  open(file: string): RunTerminal {
    const pty = new RunTerminal();
    this.terminals.get(file)?.terminal.dispose();
    const terminal = vscode.window.createTerminal({
      name: path.basename(file),
      iconPath: new vscode.ThemeIcon('chip'),
      pty,
      isTransient: true,
    });
    this.terminals.set(file, { terminal, pty });
    terminal.show();
    return pty;
  }

  /** Puts a save's run of the program in place of what the file's terminal shows. It opens none. */
  showRepeat(file: string, report: Report): void {
    const { pty } = this.terminals.get(file) ?? {};
    const { stdout = '', stderr = '' } = report.program ?? {};
    pty?.onOutput({ text: '\x1bc' });
    pty?.say([`Ran ${path.basename(file)} again after a save.`]);
    pty?.onOutput({ text: stdout + stderr });
    pty?.conclude(report);
  }

  dispose(): void {
    for (const { terminal } of this.terminals.values()) terminal.dispose();
  }
}
