import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';

/** A round commits more often than this while it reads nodes. */
const QUIET_MS = 300;
/** So that upkeep still gets on, slowly, if rounds never pause. */
const LONGEST_WAIT_MS = 3000;

/** Lets upkeep give way to rounds, which have a deadline where it has none. */
@Injectable()
export class WriteActivity {
  private lastWriteAt = -Infinity;

  noteWrite(): void {
    this.lastWriteAt = performance.now();
  }

  async lull(): Promise<void> {
    const giveUpAt = performance.now() + LONGEST_WAIT_MS;
    while (performance.now() < Math.min(giveUpAt, this.lastWriteAt + QUIET_MS)) await sleep(QUIET_MS / 3);
  }
}
