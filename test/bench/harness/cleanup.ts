import pLimit from 'p-limit';

const pending: (() => Promise<void>)[] = [];
const oneAtATime = pLimit(1);
let exiting = false;

/** Makes something that `cleanUp` undoes. Work that outlives a failure must not make more, so it is refused. */
export function acquire<Thing>(make: () => Thing, undo: (thing: Thing) => Promise<void>): Thing {
  if (exiting) throw new Error('The benchmark is stopping.');
  const thing = make();
  pending.push(() => undo(thing));
  return thing;
}

/** Newest first, so that a process has ended before its folder goes. */
export function cleanUp(): Promise<void> {
  return oneAtATime(async () => {
    for (const undo of pending.splice(0).reverse()) await undo().catch(console.error);
  });
}

/** Only the first cause is shown, since stopping the servers makes their clients fail too. */
export async function exitAfterCleanUp(code: number, cause?: unknown): Promise<void> {
  if (exiting) return;
  exiting = true;
  if (cause) console.error(cause);
  await cleanUp();
  process.exit(code);
}
