// JSON-RPC in MessagePack, which carries boards and frames as bytes.
import { decode, encode, ExtensionCodec } from '@msgpack/msgpack';
import type { Readable, Writable } from 'node:stream';
import {
  createMessageConnection,
  StreamMessageReader,
  StreamMessageWriter,
  type Message,
  type MessageConnection,
} from 'vscode-jsonrpc/node';

const extensionCodec = new ExtensionCodec();
extensionCodec.register({
  type: 1,
  encode: (value) =>
    value instanceof Uint32Array ? new Uint8Array(value.buffer, value.byteOffset, value.byteLength) : null,
  // Copied, because the words may not be aligned within the message.
  decode: (bytes) => new Uint32Array(new Uint8Array(bytes).buffer),
});

/** After each message, because srun holds output back until a line ends. */
const lineEnd = Buffer.from('\n');
const name = 'application/msgpack';

export function connect(input: Readable, output: Writable): MessageConnection {
  // The other end's death is noticed through its process, or through `onClose`.
  for (const stream of [input, output]) stream.on('error', () => undefined);
  const reader = new StreamMessageReader(input, {
    contentTypeDecoder: {
      name,
      decode: (bytes) => Promise.resolve(decode(bytes.subarray(0, -1), { extensionCodec }) as Message),
    },
  });
  // Its timer would keep a process alive after a peer died in mid-message.
  reader.partialMessageTimeout = 0;
  const writer = new StreamMessageWriter(output, {
    contentTypeEncoder: {
      name,
      encode: (message) =>
        Promise.resolve(Buffer.concat([encode(message, { extensionCodec, ignoreUndefined: true }), lineEnd])),
    },
  });
  return createMessageConnection(reader, writer);
}
