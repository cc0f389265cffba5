/** The map's value for the key, made and stored if there is none. */
export function ensure<Key, Value>(
  map: { get(key: Key): Value | undefined; set(key: Key, value: Value): unknown },
  key: Key,
  make: () => NoInfer<Value>,
): Value {
  const value = map.get(key) ?? make();
  map.set(key, value);
  return value;
}

/** Remembers a promise unless it fails, so that mending the machine needs no restart. */
export function remember<T>(known: Map<string, Promise<T>>, key: unknown, make: () => Promise<T>): Promise<T> {
  const name = JSON.stringify(key);
  const promise = ensure(known, name, make);
  promise.catch(() => known.delete(name));
  return promise;
}

/** Stores a value as the newest, and drops the oldest beyond `most`. */
export function keepRecent<Key, Value>(map: Map<Key, Value>, key: Key, value: Value, most: number): void {
  map.delete(key);
  map.set(key, value);
  for (const oldest of [...map.keys()].slice(0, -most)) map.delete(oldest);
}

/** In the order of their first members. Keys are compared as JSON. */
export function groupsOf<T>(all: readonly T[], keyOf: (one: T) => unknown): [T, ...T[]][] {
  const groups = new Map<string, [T, ...T[]]>();
  for (const one of all) {
    const key = JSON.stringify(keyOf(one));
    if (groups.get(key)?.push(one) === undefined) groups.set(key, [one]);
  }
  return [...groups.values()];
}
