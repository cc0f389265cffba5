// The task type `glider`. A task ends with the exit status that the command line would give.
import path from 'node:path';
import * as vscode from 'vscode';
import * as z from 'zod';
import type { Request } from '../core/requests/request';
import { cudaFiles, type Glider, type Subscription } from './glider';
import { RunTerminal } from './run-terminal';
import { configurationFor } from './settings';

const type = 'glider';
const commands = ['build', 'run', 'check', 'profile', 'verify', 'tune'] as const;
const definitionSchema = z.object({
  command: z.enum(commands),
  file: z.string().min(1),
  kernel: z.string().optional(),
  args: z.array(z.string()).default([]),
});

class TaskTerminal extends RunTerminal {
  private readonly ended = new vscode.EventEmitter<number>();
  readonly onDidClose = this.ended.event;

  constructor(
    private readonly glider: Glider,
    private readonly definition: vscode.TaskDefinition,
    private readonly folder: string,
  ) {
    super();
  }

  override open(): void {
    super.open();
    void this.perform().then((status) => {
      this.ended.fire(status);
    });
  }

  private async perform(): Promise<number> {
    const { data, error } = definitionSchema.safeParse(this.definition);
    if (!data) {
      this.say(
        error.issues.map(({ path: [key], message }) => `The task's "${String(key)}" has a bad value. ${message}.`),
      );
      return 2;
    }
    const { command, kernel } = data;
    const file = path.resolve(this.folder, data.file);
    const document = vscode.workspace.textDocuments.find(({ uri }) => uri.fsPath === file);
    if (document) await this.glider.commandSaves.save(document);
    const request = (): Request =>
      command === 'tune'
        ? { operation: command, file, kernel, budgetSeconds: configurationFor(file).tuneSeconds }
        : { operation: command, file, kernel, arguments: data.args };
    return (await this.run(this.glider, file, request))?.exitStatus ?? 130;
  }
}

export function registerTasks(glider: Glider): Subscription[] {
  const taskOf = (definition: vscode.TaskDefinition, name: string, scope: vscode.Task['scope']): vscode.Task => {
    const folder = (typeof scope === 'object' ? scope : vscode.workspace.workspaceFolders?.[0])?.uri.fsPath ?? '';
    const execution = new vscode.CustomExecution((resolved) =>
      Promise.resolve(new TaskTerminal(glider, resolved, folder)),
    );
    // With no list of matchers VS Code would ask for one, and Glider marks its own problems.
    const task = new vscode.Task(definition, scope ?? vscode.TaskScope.Workspace, name, type, execution, []);
    if (definition.command === 'build') task.group = vscode.TaskGroup.Build;
    return task;
  };
  return [
    vscode.tasks.registerTaskProvider(type, {
      provideTasks: () =>
        vscode.window.activeTextEditor?.document.languageId === cudaFiles.language
          ? commands.map((command) =>
              taskOf({ type, command, file: '${file}' }, `${command} the active file`, undefined),
            )
          : [],
      resolveTask: ({ definition, name, scope }) => taskOf(definition, name, scope),
    }),
  ];
}
