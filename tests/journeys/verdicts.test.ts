import { expect, test } from 'vitest';
import { spinner } from '../device/edit-cases';
import { edited } from '../support/lab';
import { until } from '../support/processes';
import { Editor } from '../support/vscode';

const tunable = `#include "turns.h"\n// glider: let TURNS = 40000, 1000\n${edited(spinner(0), '< 0', '< TURNS')}`;
const files = { 'spin.cu': tunable, 'turns.h': '#define TURNS 40000\n' };

test("Tune's edit of a header is named and saved with the file, and its lens goes with an undo", async () => {
  const editor = await Editor.launch({ files });
  const { page } = editor;
  await editor.open('spin.cu');
  await editor.act('Tune');
  await editor.lens(/best: TURNS = 1000/).waitFor();
  await editor.results.getByText('TURNS from 40000 to 1000 (turns.h:1)').waitFor();
  await page.locator('.statusbar').getByText('Tune edited spin.cu and turns.h').waitFor();
  await editor.screenshot('tune-header');
  await editor.tab('spin.cu').click();
  await page.keyboard.press('ControlOrMeta+z');
  await editor.lens(/best: /).waitFor({ state: 'detached' });

  await editor.act('Tune');
  await editor.lens(/best: TURNS = 1000/).waitFor();
  await page.locator('.tab.dirty', { hasText: 'spin.cu' }).click();
  await page.keyboard.press('ControlOrMeta+s');
  await until('the header is saved too', () => editor.read('turns.h') === '#define TURNS 1000\n');
});

test('with auto-save on, typing does not end a Tune, and the tuned version becomes the baseline', async () => {
  // More than fit in the budget, so that the first Tune outlasts the typing.
  const more = Array.from({ length: 200 }, (_, at) => `, ${40_001 + at}`).join('');
  const many = edited(edited(tunable, '#include "turns.h"', '#define TURNS 40000'), ', 1000', `, 1000${more}`);
  const editor = await Editor.launch({
    files: { 'spin.cu': many },
    settings: { 'files.autoSave': 'afterDelay', 'files.autoSaveDelay': 100, 'glider.tuneSeconds': 20 },
  });
  await editor.open('spin.cu');
  await editor.act('Run');
  await editor.lens(/\(emulated\)/).waitFor();
  await editor.act('Tune');
  await editor.lens(/to go/).waitFor();
  await editor.type('spin.cu', 'value = 2;', 'value = 2; ');
  await editor.page.getByText('The source changed while it was tuned').first().waitFor();

  await editor.type('spin.cu', more, ' ');
  await until('the short list is saved', () => !editor.read('spin.cu').includes('40001'));
  await editor.page.keyboard.press('Home');
  await editor.act('Tune');
  // An auto-save may have run since the baseline.
  await editor.lens(/less work for a GPU than the (last run|run of)/).waitFor();
  await editor.type('spin.cu', 'turn < TURNS', 'turn < 8 * TURNS');
  await editor.lens(/more work for a GPU than the (last run|run of)/).waitFor();
});

test('Accept Output takes the output that was shown, and all that is known follows a renamed folder', async () => {
  const editor = await Editor.launch({ files: { 'before/spin.cu': spinner(200) } });
  const { page, results } = editor;
  await editor.open('before/spin.cu');
  await editor.act('Run');
  await editor.lens(/\(emulated\)/).click();
  await editor.edit('before/spin.cu', 'value * 1', 'value * 3');
  await editor.lens('Accept Output').waitFor();
  await editor.type('before/spin.cu', 'value * 3', 'value * 5');
  await editor.lens('Accept Output').click();
  await results.getByRole('button', { name: 'Pin version 2' }).click();
  await results.getByText('Pinned', { exact: true }).waitFor();
  await editor.tab('spin.cu').click();
  await page.keyboard.press('ControlOrMeta+s');
  await results.getByText('out[0] is 10 and not 6').waitFor();

  await editor.command('View: Show Explorer');
  await page.getByRole('treeitem', { name: 'before' }).first().click();
  await page.keyboard.press('F2');
  await page.locator('.explorer-item input').fill('after');
  await page.keyboard.press('Enter');
  await results.getByRole('heading', { name: 'after/spin.cu' }).waitFor();
  await results.getByText('out[0] is 10 and not 6').waitFor();
  await results.getByText('Pinned', { exact: true }).waitFor();
  await page.locator('.statusbar [aria-label^="Warnings: 1"]').first().waitFor();

  await page.keyboard.press('ControlOrMeta+b');
  await editor.edit('after/spin.cu', 'zeros(64)', 'zeros(65)');
  await editor.lens(/the pin does not apply/).waitFor();
  await results.getByText('It is not among these').waitFor();
  await editor.screenshot('pin-elsewhere');
});

const twoOutputs = `__constant__ float gain;

// glider: let n = 4096 // guessed
// glider: both<<<n / 64, 64>>>(zeros(n), zeros(8, 16, 32))
__global__ void both(float* flat, float* cube) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  flat[i] = 1.0f / i + gain;
  cube[i] = i;
}
`;

test('a guess is confirmed by a quick fix, an inconclusive verdict has its cure, and each output goes to its own place', async () => {
  const editor = await Editor.launch({ files: { 'both.cu': twoOutputs } });
  const { page, results } = editor;
  await editor.open('both.cu');
  await editor.act('Run');
  await editor.lens(/inconclusive: gain is all zero · .* · guessed inputs/).click();
  await results.getByText('// glider: set gain = random(1)').waitFor();
  await results.getByText('1 infinity · the rest from').waitFor();
  await editor.screenshot('inconclusive');

  const goTo = async (name: string, place: string) => {
    await results.getByLabel(`Go to a place in ${name}`).fill(place);
    await results.getByLabel(`Go to a place in ${name}`).press('Enter');
  };
  const marked = (name: string) => results.getByRole('table', { name: `Values of ${name}` }).locator('[aria-current]');
  await goTo('flat', '1,000');
  await marked('flat').getByText('0.001', { exact: true }).waitFor();
  await goTo('cube', '2, 3, 4');
  await marked('cube').getByText('1124').waitFor();
  expect(await marked('flat').innerText()).toBe('0.001');
  await editor.screenshot('places');

  await editor.tab('both.cu').click();
  await editor.goTo(3, 28);
  await editor.quickFix('Confirm this guess');
  await page.locator('.tab.dirty').waitFor();
  await page.keyboard.press('ControlOrMeta+s');
  await until('the mark is gone', () => editor.read('both.cu').includes('let n = 4096\n'));
});
