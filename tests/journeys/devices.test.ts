import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { until } from '../support/processes';
import { hasSlurm, useCluster } from '../support/slurm';
import { Editor } from '../support/vscode';

const cluster = useCluster();

test('a job is queued by Run and not by a save, shows in the status item, and is given back by Stop', async ({
  skip,
}) => {
  skip(!hasSlurm, 'needs Slurm, and root');
  const editor = await Editor.launch({ settings: { 'glider.launchPrefix': `${cluster.srun} --hold` } });
  const status = (text: string | RegExp) => editor.page.locator('.statusbar-item', { hasText: text });
  await editor.open('life/life.cu');
  await editor.lens('Run').waitFor();
  await editor.edit('life/life.cu', 'Three neighbours', 'Just three neighbours');
  await editor.lens(/skipped: no job is running/).waitFor();
  await status('Glider: no job').waitFor();
  await editor.screenshot('job-none');
  expect(cluster.jobs()).toEqual([]);

  await editor.act('Visualize');
  await status(/job \d+ queued \(JobHeldUser\)/).waitFor();
  await editor.screenshot('job-queued');
  const jobs = cluster.jobs();
  cluster.ask('scontrol', 'release', jobs[0]!);
  await status(/CPU emulator · job \d+ running on node1/).waitFor();
  await until('the board plays', async () => (await editor.generation()) > 5);
  await editor.edit('life/life.cu', 'int neighbours = 0;', 'int neighbours = size < 0;');
  await editor.lens(/correct · .*(same speed|faster|slower|unclear)/).waitFor();
  expect(cluster.jobs()).toEqual(jobs);

  await editor.command('Glider: Stop');
  await cluster.isEmpty();
  await editor.viewer.getByText('Play asks for a new job').waitFor();
  await editor.screenshot('job-stopped');
});

test('the picker lists OpenCL devices, and what cannot be translated offers the emulator', async ({ skip }) => {
  skip(!existsSync('/etc/OpenCL/vendors/pocl.icd'), 'needs PoCL');
  const editor = await Editor.launch();
  const { page } = editor;
  await editor.open('life/life4_bits.cu');
  await editor.lens('Visualize').waitFor();
  await page.locator('.statusbar-item', { hasText: 'Glider: cpu' }).click();
  const device = page.locator('.quick-input-list .monaco-list-row', { hasText: 'OpenCL 0' });
  await device.waitFor();
  await editor.screenshot('devices');
  await editor.pick('OpenCL 0');
  await page.locator('.statusbar-item', { hasText: 'Glider: opencl:0' }).waitFor();
  await editor.act('Visualize');
  await editor.lens(/correct · [\d.]+ [µm]s\/gen · /).waitFor();
  await until('the board plays', async () => (await editor.generation()) > 5);
  await editor.screenshot('opencl');

  await editor.tab('life4_bits.cu').click();
  await page.locator('.view-line', { hasText: '__global__' }).getByText(/^life/).hover();
  await page.locator('.monaco-hover', { hasText: 'are not known on OpenCL' }).waitFor();
  await editor.open('life/life6_wavefront.cu');
  await editor.command('Glider: Run');
  await editor.goTo(30, 1);
  await editor.lens(/failed: untranslatable/).click();
  await editor.command('Quick Fix...');
  await page.getByText('Run on the CPU emulator instead').waitFor();
  await editor.screenshot('untranslatable');
  await page.keyboard.press('Enter');
  await page.locator('.statusbar-item', { hasText: 'Glider: CPU emulator' }).waitFor();
});
