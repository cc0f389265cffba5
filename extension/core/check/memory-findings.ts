// Words for accesses to memory that is not there, not written, or not on that side.
import { formatBytes, formatCount, plural } from '../base/format';
import { volume } from '../device/launch-limits';
import { verbOf, writes, type Explained, type Explainers, type Scene } from './scene';
import { arrayOn, lacksSizeof, operationOn } from './source-clues';

const allocation = { other: 'The buffer is allocated here.' };

function outsideBuffer(scene: Scene): Explained {
  const { own, bytes, regionBytes, offset, name, grid, block } = scene.finding;
  const { who, whole, cell } = scene;
  const isDynamic = name === 'extern';
  const notes = isDynamic ? { work: 'The launch is here.' } : allocation;
  const mayCountElements =
    bytes > 1 && volume(grid) * volume(block) >= regionBytes && lacksSizeof(scene.places.other, scene.unit);
  const cure = isDynamic
    ? 'The third value between <<< and >>> is its size, in bytes.'
    : `Check the index against the size.${mayCountElements ? ' An allocation counts bytes, not elements.' : ''}`;
  const has = scene.name === undefined ? 'which has' : `but ${whole} has`;
  const what =
    isDynamic && regionBytes === 0
      ? `${cell}, but the launch gives no dynamic shared memory. ${cure}`
      : // A memset or a memcpy covers many elements.
        bytes > 16 || Number(offset) % bytes !== 0
        ? `${formatCount(bytes)} bytes from byte ${offset} of ${whole}, which has ${formatCount(regionBytes)}. Check the size.`
        : `${cell}, ${has} ${plural(Math.floor(regionBytes / bytes), 'element')} (${formatCount(regionBytes)} bytes). ${cure}`;
  return scene.say('error', 'out-of-bounds', `${who} ${verbOf(own)} ${what}`, notes);
}

/** Its detail is the index and the array's type, as in "4 'int [4]'". */
function outsideArray(scene: Scene, who: string): Explained {
  const { detail } = scene.finding;
  const sides = Array.from(detail.matchAll(/\[(\d+)\]/g), ([, side]) => Number(side));
  const { name, isRow } = arrayOn(scene.places.own, sides, scene.unit) ?? {};
  const array = name === undefined ? 'an array' : `${isRow ? 'a row of ' : ''}\`${name}\``;
  const size =
    sides[0] === undefined ? 'is not that long' : `has ${plural(sides[0], sides.length > 1 ? 'row' : 'element')}`;
  const message = `${who} uses index ${parseInt(detail, 10)} of ${array}, which ${size}. Check the index against the size.`;
  return { ...scene.say('error', 'out-of-bounds', message), topic: array };
}

function overflow(scene: Scene, severity: Explained['severity'], outcome: string, note: string): Explained {
  const { detail, own } = scene.finding;
  const operation = operationOn(scene.places.own, detail.split(' ')[1] ?? '', scene.unit);
  return scene.say(
    severity,
    'overflow',
    `${operation === undefined ? detail : `\`${operation}\`, here ${detail},`} overflows int, so ${scene.threadOf(own)} ${outcome}. Compute it in 64 bits, with size_t or long long.`,
    scene.places.other?.line === scene.places.own?.line ? {} : { other: note },
  );
}

function afterFree(scene: Scene, who: string): Explained {
  const message = `${who} ${verbOf(scene.finding.own)} ${scene.cell} after it was freed. Free it after its last use.`;
  return scene.say('error', 'use-after-free', message, { other: 'It was freed here.' });
}

type Kind =
  | 'out-of-bounds'
  | 'index'
  | 'host-index'
  | 'overflow'
  | 'host-overrun'
  | 'misaligned'
  | 'unwritten'
  | 'copied-unwritten'
  | 'after-free'
  | 'host-after-free'
  | 'host-pointer'
  | 'device-pointer'
  | 'device-variable'
  | 'freed-twice'
  | 'wrong-free'
  | 'widened'
  | 'lost-results'
  | 'leak';

export const memoryFindings: Explainers<Kind> = {
  'out-of-bounds': outsideBuffer,
  index: (scene) => outsideArray(scene, scene.who),
  'host-index': (scene) => scene.places.own && outsideArray(scene, 'The host'),
  'after-free': (scene) => afterFree(scene, scene.who),
  'host-after-free': (scene) => afterFree(scene, 'The host'),

  overflow: (scene) => overflow(scene, 'error', 'goes on with a negative index', 'It goes out of bounds here.'),
  widened: (scene) => overflow(scene, 'warning', 'stores a wrong number in 64 bits', 'It is stored here.'),

  'freed-twice': (scene) =>
    scene.say(
      'error',
      'use-after-free',
      'This frees memory that has been freed already. Free it once, and before any cudaDeviceReset.',
      { other: 'It was freed here.' },
    ),

  'wrong-free': (scene) =>
    scene.say(
      'error',
      'wrong-free',
      'CUDA allocated this memory, so free and delete cannot free it. Call cudaFree, or cudaFreeHost for pinned memory.',
      allocation,
    ),

  'lost-results': (scene) =>
    scene.say(
      'warning',
      'lost-results',
      "This copy to the device replaces a kernel's results, and nothing uses it. To fetch them, swap the pointers and use cudaMemcpyDeviceToHost.",
    ),

  'host-overrun'(scene) {
    const { own, bytes, detail } = scene.finding;
    return scene.say(
      'error',
      'out-of-bounds',
      `This copies ${plural(bytes, 'byte')} ${writes(own) ? 'into' : 'from'} host memory that has only ${formatCount(Number(detail))}. Check the size, and that the pointer is to the data.`,
      allocation,
    );
  },

  misaligned: (scene) =>
    scene.say(
      'error',
      'misaligned',
      `${scene.who} ${verbOf(scene.finding.own)} a value at byte ${scene.finding.offset} of ${scene.whole}, but a GPU needs its address to be a multiple of ${scene.finding.bytes}. Check the cast of the pointer.`,
    ),

  unwritten(scene) {
    const cure =
      scene.finding.space === 'shared'
        ? 'Shared memory starts with any value: write it, then __syncthreads().'
        : 'Fill it with cudaMemcpy or cudaMemset first, and check that their size is in bytes.';
    return scene.say(
      'error',
      'unwritten',
      `${scene.who} reads ${scene.cell}, which nothing has written. ${cure}`,
      allocation,
    );
  },

  'copied-unwritten'(scene) {
    const { offset, bytes, detail } = scene.finding;
    const [first, count, unit] = [
      Math.floor(Number(offset) / bytes),
      Number(detail) / bytes,
      bytes > 1 ? 'element' : 'byte',
    ];
    const range = count === 1 ? `${unit} ${first}` : `${unit}s ${first} to ${first + count - 1}`;
    return scene.say(
      'warning',
      'unwritten',
      `This copies back ${range} of the device's buffer, which nothing has written. Check that the launch covers every element: round the number of blocks up.`,
      allocation,
    );
  },

  'host-pointer': (scene) =>
    scene.say(
      'error',
      'host-pointer',
      `${scene.who} ${verbOf(scene.finding.own)} host memory, which a GPU cannot reach. Pass a pointer from cudaMalloc, and copy the data with cudaMemcpy.`,
    ),

  'device-pointer': (scene) =>
    scene.say(
      'error',
      'device-pointer',
      `The host ${verbOf(scene.finding.own)} ${scene.cell}, which is in the GPU's memory. ${scene.finding.name === '' ? 'Use cudaMemcpy, or allocate it with cudaMallocManaged.' : "If it should be in the host's, give it on=host in the directive."}`,
    ),

  'device-variable': (scene) =>
    scene.say(
      'error',
      'device-pointer',
      `The host ${verbOf(scene.finding.own)} ${scene.cell}, but the GPU has its own copy of that. Use ${writes(scene.finding.own) ? 'cudaMemcpyToSymbol' : 'cudaMemcpyFromSymbol'}, or declare it __managed__.`,
    ),

  leak: (scene) =>
    scene.places.own &&
    scene.say(
      'warning',
      'leak',
      `The ${formatBytes(scene.finding.regionBytes)} allocated here are never freed. Call cudaFree, or cudaFreeHost for pinned memory.`,
    ),
};
