// The inline PTX that the emulator has, as C++. native/emulator/include/glider/ptx.h has what it calls.
import { matching, spell, type Token } from '../../source/lexer';
import { refusal } from './edits';

const lane = 'glider_emu::lane_id()';
const specialRegisters = new Map([
  ['%%laneid', lane],
  ['%%lanemask_eq', `(1u << ${lane})`],
  ['%%lanemask_lt', `((1u << ${lane}) - 1)`],
  ['%%lanemask_le', `((2u << ${lane}) - 1)`],
  ['%%lanemask_gt', `(~1u << ${lane})`],
  ['%%lanemask_ge', `(~0u << ${lane})`],
]);

const ptx = 'glider_emu::ptx';
const products =
  /^m16n8k(8|16)\.(f16\.f16\.f16\.f16|f32\.(b?f16)\.\3\.f32)$|^m16n8k[48]\.f32\.tf32\.tf32\.f32$|^m8n8k4(\.f64){4}$|^(m16n8k(16|32)|m8n8k16)\.s32(\.[su]8){2}\.s32$/;

/** A register, a number, or either with an offset, as in `[%1+16]`. */
function valueOf(text: string): string | undefined {
  const terms = text.split('+').map((term) => {
    const word = term.trim();
    if (/^%\d+$|^[a-z_]\w*$/i.test(word)) return `glider_ptx_${word.replace('%', '')}`;
    if (/^0[fF][\da-fA-F]{8}$/.test(word)) return `0x${word.slice(2)}u`;
    return /^(0x[\da-fA-F]+|-?\d+)$/.test(word) ? word : specialRegisters.get(word);
  });
  return terms.includes(undefined) ? undefined : terms.length === 1 ? terms[0] : `(uint64_t(${terms.join(') + (')}))`;
}

/** Each operand is a list, as `{%0, %1}` is. */
function translateInstruction(parts: string[], operands: string[][]): string | undefined {
  const name = parts.join('.');
  const [to = '', a = '', b = '', c, d] = operands.map((list) => list.join(', '));
  const shared = (address: string): string => `glider_emu_shared_pointer(uint32_t(${address}))`;
  const bits = (list: string[] = []): string => `{${list.map((one) => `${ptx}::bits_of(${one})`).join(', ')}}`;

  if (name === 'lop3.b32' && d !== undefined) return `${to} = glider_emu::lop3(${[a, b, c, d].join(', ')})`;
  if (/^mov\.[bsu]32$/.test(name) && [...specialRegisters.values()].includes(a)) return `${to} = ${a}`;
  if (name === 'cvta.to.shared.u64') return `${to} = __cvta_generic_to_shared((const void*)${a})`;
  if (name === 'cvt.u32.u64') return `${to} = uint32_t(${a})`;
  if (name === 'cvt.rna.tf32.f32') return `${ptx}::set_bits(${to}, glider_emu::tensor::round_to_tf32(${a}))`;
  if (/^setp\.(eq|ne)\.[bsu]32$/.test(name))
    return `${to} = uint32_t(${a}) ${parts[1] === 'eq' ? '==' : '!='} uint32_t(${b})`;
  if (/^cp\.async\.c[ag]\.shared(::cta)?\.global(\.L2::\d+B)?$/.test(name))
    return `glider_emu::stage_aligned(${shared(to)}, (const void*)${a}, ${b}, ${c ?? b}, ${parts[2] === 'cg'})`;
  if (name === 'cp.async.commit_group') return 'glider_emu_commit_staged()';
  if (name === 'cp.async.wait_group') return `glider_emu_await_staged(${to})`;
  if (name === 'cp.async.wait_all') return 'glider_emu::await_all_staged()';
  if (/^ldmatrix(\.(sync|aligned|m8n8|x[124]|trans|shared(::cta)?))+\.b16$/.test(name))
    return `${ptx}::ldmatrix<${parts.includes('trans')}>(${name.includes('.shared') ? shared(a) : `(const void*)${a}`}, ${to})`;
  const [, shape = '', types = ''] = /^mma\.sync\.aligned\.(\w+)\.row\.col\.(.*)$/.exec(name) ?? [];
  if (!products.test(`${shape}.${types}`)) return undefined;
  const kinds = [...shape.slice(1).split(/[nk]/), ...types.split('.').map((type) => `${ptx}::Type::${type}`)];
  return `${ptx}::mma<${kinds.join(', ')}>(${[1, 2, 3].map((rank) => bits(operands[rank])).join(', ')}, ${to})`;
}

function translateStatement(statement: string): string | undefined {
  const declared = /^\.reg\s*\.(?:pred|[bsu](?:32|64))\s+([\w\s,]+)$/.exec(statement)?.[1];
  if (declared !== undefined) return `uint64_t ${declared.replace(/\w+/g, 'glider_ptx_$& = 0')}`;
  const [, negation, guard, name = '', rest = ''] = /^(?:@(!?)(\w+)\s+)?([\w.:]+)\s*(.*)$/.exec(statement) ?? [];
  const lists = Array.from(rest.matchAll(/\{([^}]*)\}|\[([^\]]*)\]|[^,\s][^,]*/g), ([plain, list, address]) =>
    (list ?? address ?? plain).split(',').map(valueOf),
  );
  const operands = lists.map((list) => list.filter((one) => one !== undefined));
  const code = lists.flat().includes(undefined) ? undefined : translateInstruction(name.split('.'), operands);
  return guard === undefined || code === undefined ? code : `if (${negation ?? ''}glider_ptx_${guard}) ${code}`;
}

/** `inside` is what stands between the parentheses of an asm statement. */
export function translatePtx(inside: Token[]): string {
  const templateLength = inside.findIndex(({ kind }) => kind !== 'string');
  const statements = inside
    .slice(0, templateLength < 0 ? undefined : templateLength)
    .map(({ text }) => (/^R"(\w*)\(([^]*)\)\1"$/.exec(text)?.[2] ?? text.slice(1, -1)).replace(/\\[nt]|\s+/g, ' '))
    .join('')
    .split(';')
    .map((statement) => statement.replace(/^[\s{}]+/, '').trim())
    .filter(Boolean);
  if (statements.length === 0) return '__asm__ __volatile__("" ::: "memory")';
  const operands = inside
    .flatMap(({ kind, text }, at) => (kind === 'string' && inside[at + 1]?.text === '(' ? { text, at } : []))
    .map(({ text, at }, rank) => {
      const value = spell(inside.slice(at + 1, matching(inside, at + 1) + 1));
      return `[[maybe_unused]] auto${/[=+]/.test(text) ? '&' : ''} glider_ptx_${rank} = ${value}`;
    });
  const code = statements.map(translateStatement);
  const lacked = statements[code.indexOf(undefined)];
  if (lacked === undefined) return `do { ${[...operands, ...code].join('; ')}; } while (0)`;
  return refusal(`inline PTX \`${lacked.length > 60 ? `${lacked.slice(0, 60)}…` : `${lacked};`}\``);
}
