import DataLoader from 'dataloader';

/** Gathers the keys asked for in one turn of a query into one call, which answers them in order. */
export function batched<Key, Value>(
  load: (keys: readonly Key[]) => Promise<Value[]>,
): (key: Key) => Promise<Value> {
  const loader = new DataLoader(load, { cache: false });
  return (key) => loader.load(key);
}

/** Makes a value once for each key. */
export class Memo<Value> {
  private readonly values = new Map<string, Value>();

  get(key: unknown, make: () => Value): Value {
    const text = JSON.stringify(key);
    if (!this.values.has(text)) this.values.set(text, make());
    return this.values.get(text) as Value;
  }
}
