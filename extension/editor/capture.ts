// Capture, and what can be done with a capture. A command comes only from what the user has typed in this workspace.
import path from 'node:path';
import * as vscode from 'vscode';
import { formatBytes } from '../core/base/format';
import { splitWords } from '../core/base/shell-words';
import type { CaptureReport, Report } from '../core/report/report';
import { outline } from '../core/source/outline';
import { baseName } from '../core/source/unit';
import { describeCapture, describeGroup } from '../core/text/capture-text';
import { shorten, withoutIcons, type Glider, type Subscription } from './glider';
import { argumentLines } from './run-program';
import { RunTerminals } from './run-terminal';

const choicesKey = 'captureCommands.v1';

/** An empty command is the file's own program. */
interface Choice {
  file: string;
  kernel: string;
  command: string;
  launch?: number;
}

/** The latest is last. */
function choicesOf({ context }: Glider): Choice[] {
  return context.workspaceState.get(choicesKey, []);
}

async function chooseKernel(document: vscode.TextDocument): Promise<string | undefined> {
  const { kernels } = outline(document.uri.fsPath, document.getText());
  if (kernels.length === 0) throw new Error('This file has no kernel to capture.');
  const line = (vscode.window.activeTextEditor?.selection.active.line ?? -1) + 1;
  const here =
    kernels.length === 1
      ? kernels[0]
      : kernels.find(({ firstLine, lastLine }) => line >= firstLine && line <= lastLine);
  return (
    here?.name ??
    vscode.window.showQuickPick([...new Set(kernels.map(({ name }) => name))], { title: 'Capture which kernel?' })
  );
}

function askForCommand(glider: Glider, document: vscode.TextDocument, kernel: string): Thenable<string | undefined> {
  const file = document.uri.fsPath;
  const hasMain = outline(file, document.getText()).main !== undefined;
  const choices = choicesOf(glider);
  const known =
    choices.findLast((one) => one.file === file) ?? (hasMain ? undefined : choices.findLast(({ command }) => command));
  return vscode.window.showInputBox({
    title: `Capture ${kernel}`,
    prompt: "The command that launches it, from the workspace's folder. Leave it empty for this file's own program.",
    placeHolder: hasMain ? `${path.basename(file)}, as Run Program runs it` : 'python train.py',
    value: known?.command,
    ignoreFocusOut: true,
  });
}

async function askForLaunch(launches: number): Promise<number | undefined> {
  const text = await vscode.window.showInputBox({
    title: 'Capture which launch?',
    validateInput: (given) => (/^\s*[1-9]\d{0,14}\s*$/.test(given) ? undefined : 'Launches are numbered from 1.'),
    prompt: `The last run had ${launches}.`,
  });
  return text === undefined ? undefined : Number(text);
}

export function registerCapture(glider: Glider): Subscription[] {
  const terminals = new RunTerminals();

  const start = async (choice: Choice): Promise<Report | undefined> => {
    const { file, kernel, command, launch } = choice;
    const others = choicesOf(glider).filter((one) => one.file !== file || one.kernel !== kernel);
    await glider.context.workspaceState.update(choicesKey, [...others, choice]);
    const terminal = terminals.open(file);
    terminal.say([`Running ${command || path.basename(file)} to capture ${kernel}. Ctrl+C stops it.`]);
    const how = command
      ? { command, arguments: [], folder: vscode.workspace.getWorkspaceFolder(vscode.Uri.file(file))?.uri.fsPath }
      : { arguments: splitWords(argumentLines(glider)[file] ?? '') };
    return terminal.run(glider, file, { operation: 'capture', file, kernel, launch, withPictures: true, ...how });
  };

  const askAndStart = async (
    document: vscode.TextDocument,
    given?: string,
    launch?: number,
  ): Promise<Report | undefined> => {
    const kernel = given ?? (await chooseKernel(document));
    const command = kernel === undefined ? undefined : await askForCommand(glider, document, kernel);
    if (kernel === undefined || command === undefined) return undefined;
    return start({ file: document.uri.fsPath, kernel, command: command.trim(), launch });
  };

  /** With the command that it had, if that was given here. */
  const again = (
    document: vscode.TextDocument,
    kernel?: string,
    changes: Pick<Choice, 'launch'> = {},
  ): Promise<Report | undefined> => {
    const known = choicesOf(glider).find((one) => one.file === document.uri.fsPath && one.kernel === kernel);
    return known ? start({ ...known, ...changes }) : askAndStart(document, kernel, changes.launch);
  };

  const remove = async (captures: readonly CaptureReport[]): Promise<void> => {
    for (const { id } of captures) await glider.performAside(undefined, { operation: 'captures', remove: id });
    for (const { file } of captures) glider.runs.forget(file);
    glider.lensesChanged.fire();
  };

  const show = async (document: vscode.TextDocument, kernel?: string): Promise<unknown> => {
    const capture = (await glider.gateway.capturesOf(document.uri.fsPath)).findLast(
      (one) => baseName(one.kernel) === kernel,
    );
    if (!capture) return askAndStart(document, kernel);
    const { groups = [], launches = 0, isEmulated = false } = capture.origin ?? {};
    const byNumber = async (): Promise<unknown> => {
      const launch = await askForLaunch(launches);
      return launch && again(document, kernel, { launch });
    };
    const others = [
      { label: 'Capture another launch', kind: vscode.QuickPickItemKind.Separator },
      ...groups.map((group) => ({
        label: withoutIcons(describeGroup(group, isEmulated)),
        act: () => again(document, kernel, { launch: group.first }),
      })),
      { label: 'The costliest', act: () => again(document, kernel, { launch: undefined }) },
      { label: 'By its number…', act: byNumber },
    ];
    const items: (vscode.QuickPickItem & { act?: () => unknown })[] = [
      { label: '$(refresh) Capture Again', act: () => again(document, kernel) },
      { label: '$(terminal) Capture from Another Command…', act: () => askAndStart(document, kernel) },
      { label: '$(trash) Delete', description: formatBytes(capture.bytes), act: () => remove([capture]) },
      ...(launches > 1 ? others : []),
    ];
    return (
      await vscode.window.showQuickPick(items, { title: `${capture.kernel}: ${describeCapture(capture)}` })
    )?.act?.();
  };

  const manage = async (): Promise<void> => {
    const { captures = [] } = await glider.performAside(undefined, { operation: 'captures' });
    if (captures.length === 0) {
      void vscode.window.showInformationMessage('There are no captures.');
      return;
    }
    const items = captures.map((capture) => ({
      label: withoutIcons(capture.kernel),
      description: withoutIcons(`${formatBytes(capture.bytes)} · ${shorten(capture.file)}`),
      detail: withoutIcons(describeCapture(capture)),
      capture,
    }));
    const title = `Captures take ${formatBytes(captures.reduce((sum, { bytes }) => sum + bytes, 0))}`;
    const chosen = await vscode.window.showQuickPick(items, {
      title,
      placeHolder: 'Tick those to delete',
      canPickMany: true,
    });
    await remove(chosen?.map(({ capture }) => capture) ?? []);
  };

  return [
    terminals,
    glider.fileCommand('capture', (document, kernel) => askAndStart(document, kernel)),
    glider.fileCommand('captureAgain', (document, kernel) => again(document, kernel)),
    glider.fileCommand('showCapture', show),
    glider.command('manageCaptures', manage),
  ];
}
