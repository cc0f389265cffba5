// One line of lenses: the result, then the actions that fit, and a menu of the rest.
import * as vscode from 'vscode';
import { withoutIcons, type Glider, type Subscription } from './glider';

/** What a window 1400 pixels wide holds: beside the side bar, or beside a panel. VS Code does not tell an editor's width. */
function lineCharacters(): number {
  return vscode.window.tabGroups.all.length > 1 ? 96 : 150;
}

const separator = ' | ';
const menuTitle = '$(ellipsis)';

/** As a command's argument, it can only have come from a lens. */
class Menu {
  constructor(
    readonly name: string,
    readonly actions: vscode.Command[],
  ) {}
}

/** An icon takes about two characters. */
export function widthOf(lenses: readonly Pick<vscode.Command, 'title'>[]): number {
  return lenses.reduce((sum, { title }) => sum + title.replace(/\$\(\S+\) ?/g, '--').length + separator.length, 0);
}

export interface Actions {
  /** The result leaves out its lesser figures to make room for these. */
  main: vscode.Command[];
  /** On the line while there is room, in this order. */
  usual: vscode.Command[];
  /** Always in the menu. */
  rare: vscode.Command[];
}

/** `resultsIn` is told how many characters the results may take. They may take more, for what must not be left out. */
export function lensLine(
  name: string,
  resultsIn: (room: number) => vscode.Command[],
  { main, usual, rare }: Actions,
): vscode.Command[] {
  const room = lineCharacters() - widthOf([{ title: menuTitle }]) + separator.length;
  const results = resultsIn(room - widthOf(main));
  const wanted = [...main, ...usual];
  const fitting = wanted.filter((_, at) => widthOf([...results, ...wanted.slice(0, at + 1)]) <= room);
  const rest = [...wanted.slice(fitting.length), ...rare];
  const menu = {
    title: menuTitle,
    command: 'glider.showActions',
    arguments: [new Menu(name, rest)],
    tooltip: `More: ${rest.map(({ title }) => title.replace(/^\$\(\S+\) /, '')).join(', ')}`,
  };
  return [...results, ...fitting, ...(rest.length > 0 ? [menu] : [])];
}

export function registerLensMenu(glider: Glider): Subscription {
  return glider.harmlessCommand('showActions', async (menu) => {
    if (!(menu instanceof Menu)) return undefined;
    const picked = await vscode.window.showQuickPick(
      menu.actions.map((action) => ({ label: action.title, description: withoutIcons(action.tooltip ?? ''), action })),
      { title: menu.name },
    );
    return (
      picked && vscode.commands.executeCommand(picked.action.command, ...((picked.action.arguments ?? []) as unknown[]))
    );
  });
}
