// The status item: it names the device, and picks another.
import * as vscode from 'vscode';
import { formatBytes } from '../core/format';
import type { DeviceReport } from '../core/report';
import { whyNoGpu } from '../core/run/backend';
import { currentCudaDocument, type Glider, type Subscription } from './glider';
import { settingsFor } from './settings';

async function selectDevice({ workbench }: Glider): Promise<void> {
  const choices = workbench.session.survey(settingsFor(currentCudaDocument()?.uri.fsPath)).then((survey) => [
    {
      label: 'Automatic',
      value: 'auto',
      description: survey.gpus[0]?.name ?? `the emulator, because ${whyNoGpu(survey)}`,
    },
    ...survey.gpus.map(({ name, memoryBytes, computeCapability }, index) => ({
      label: name,
      value: `gpu:${index}`,
      description: `GPU ${index}, sm_${computeCapability}, ${formatBytes(memoryBytes)}`,
    })),
    { label: 'CPU emulator', value: 'cpu', description: 'needs no GPU; its times are no guide to one' },
  ]);
  const choice = await vscode.window.showQuickPick(choices, { title: 'Where should Glider run kernels?' });
  if (!choice) return;
  const configuration = vscode.workspace.getConfiguration('glider');
  // A value in the workspace would hide one in the user's settings.
  await configuration.update('device', choice.value, configuration.inspect('device')?.workspaceValue === undefined);
}

export function registerStatus(glider: Glider): Subscription[] {
  const item = vscode.window.createStatusBarItem('glider.device', vscode.StatusBarAlignment.Right, 50);
  item.name = 'Glider';
  item.command = 'glider.selectDevice';
  const running = new Set<string>();
  let device: DeviceReport | undefined;

  const update = (): void => {
    const name = device?.name ?? vscode.workspace.getConfiguration('glider').get('device', 'auto');
    item.text = `$(${running.size > 0 ? 'loading~spin' : 'chip'}) Glider: ${name}`;
    item.tooltip = [device?.note, 'Click to choose where kernels run.'].filter(Boolean).join('\n');
    if (currentCudaDocument()) item.show();
    else item.hide();
  };
  update();
  return [
    item,
    glider.command('selectDevice', () => selectDevice(glider)),
    vscode.window.onDidChangeVisibleTextEditors(update),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration('glider.device')) device = undefined;
      update();
    }),
    glider.workbench.onChange((file, state) => {
      if (state?.phase === 'running') running.add(file);
      else running.delete(file);
      device = state?.report.device ?? device;
      update();
    }),
  ];
}
