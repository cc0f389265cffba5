// A page's line to the extension, and what VS Code keeps for it while its panel is hidden.

interface Host<Message, Stored> {
  send: (message: Message) => void;
  stored: () => Stored;
  store: (change: Partial<Stored>) => void;
}

/** A page may call this only once. */
export function connectToHost<Message, Stored>(initial: Stored): Host<Message, Stored> {
  const api = acquireVsCodeApi<Stored>();
  const stored = (): Stored => api.getState() ?? initial;
  return {
    stored,
    send(message) {
      api.postMessage(message);
    },
    store(change) {
      api.setState({ ...stored(), ...change });
    },
  };
}
