// The viewer's frames a second in real VS Code, beside those of an empty frame. docs/performance.md explains it.
import { expect, test } from 'vitest';
import { until } from '../support/processes';
import { Editor } from '../support/vscode';

const panel = { width: 1024, height: 768 };
const [turns, turnMs] = [5, 3000];

/** The page paints every frame that arrives, each in an animation frame of its own. */
function framesPerSecond({ viewer }: Editor) {
  return viewer.locator('body').evaluate(async (_, ms) => {
    let frames = 0;
    const count = ({ data }: MessageEvent<{ type: string }>) => (frames += Number(data.type === 'packedFrame'));
    addEventListener('message', count);
    const startMs = performance.now();
    await new Promise((resolve) => setTimeout(resolve, ms));
    removeEventListener('message', count);
    return (1000 * frames) / (performance.now() - startMs);
  }, turnMs);
}

async function play(editor: Editor, side: number, speed: string) {
  const { viewer } = editor;
  await editor.press('Board…');
  for (const name of ['Width', 'Height']) await viewer.getByLabel(name).fill(String(side));
  await viewer.getByLabel('Seed').fill(String(side));
  await editor.press('Apply');
  await viewer.getByText(`${side}×${side}`).waitFor();
  await viewer.getByLabel('Speed').selectOption(speed);
  await until('it is under way', async () => (await editor.generation()) > 30);
  return framesPerSecond(editor);
}

test('frames a second on a 1024×1024 board', async () => {
  const editor = await Editor.launch({ files: { 'empty.rle': 'x = 0, y = 0\n!' } });
  const { viewer, page } = editor;
  await editor.open('empty.rle');
  await editor.press('Play');
  const sizeNow = () => viewer.locator('body').evaluate(() => ({ width: innerWidth, height: innerHeight }));
  await until('the panel has its size', async () => {
    const [outer, { width, height }] = [page.viewportSize()!, await sizeNow()];
    await page.setViewportSize({
      width: outer.width + panel.width - width,
      height: outer.height + panel.height - height,
    });
    await page.waitForTimeout(500);
    return width === panel.width && height === panel.height;
  });

  const cases = [
    { name: 'An empty frame (one dead cell), 60 gen/s', side: 1, speed: '60 gen/s', rates: [] as number[] },
    { name: '1024×1024 soup, 60 gen/s', side: 1024, speed: '60 gen/s', rates: [] as number[] },
  ];
  for (let turn = 0; turn < turns; turn++)
    for (const { side, speed, rates } of cases) rates.push(await play(editor, side, speed));
  const [empty = 0, full = 0] = cases.map(({ rates }) => rates.toSorted((a, b) => a - b)[Math.floor(turns / 2)]);
  for (const { name, rates } of cases)
    console.log(`${name}: ${rates.map((rate) => rate.toFixed(1)).join(', ')} frames/s`);
  const verdict = full >= 30 || full >= 0.8 * empty ? 'met' : 'MISSED';
  console.log(
    `Medians ${full.toFixed(1)} and ${empty.toFixed(1)}. Target 30, or within 20% of the empty frame: ${verdict}`,
  );
  expect(await sizeNow()).toEqual(panel);
});
