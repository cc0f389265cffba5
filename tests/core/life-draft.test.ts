import { expect, test } from 'vitest';
import { draftBinding, lifeDirectiveAbove } from '../../extension/core/life/binder/draft';
import { outline } from '../../extension/core/source/outline';

test.for([
  ['dim3 block(32, 4);', 'dim3(32, 4)'],
  ['dim3 block = {8, 8};', 'dim3(8, 8)'],
  ['dim3 block; block.x = 64; block.y = 2;', 'dim3(64, 2)'],
  ['dim3 block(ask(), 2);', 'dim3(16, 16)'],
])("a draft takes the file's own block where that is known: %s", ([made, block]) => {
  const own = outline(
    'life.cu',
    `__global__ void life(int** cells, int** out, int width) { out[threadIdx.y][0] = 0; }
    int main() { ${made} life<<<4, block>>>(a, b, 64); }`,
  );
  expect(draftBinding(own.kernels[0]!, { outlines: [own] })[1]).toContain(
    `${block}>>>(rows(board), rows(next), width)`,
  );
});

test('a binding replaces the lines of its step, and no others', () => {
  const lines = [
    '// glider: set taps = zeros(4)',
    '// Steps the board.',
    '// glider: life width=N',
    '// glider: set cells = board',
    '// glider: life<<<1, N>>>()',
    '__global__ void life() {}',
  ];
  expect(lifeDirectiveAbove(lines, 5)).toEqual([2, 3, 4]);
});
