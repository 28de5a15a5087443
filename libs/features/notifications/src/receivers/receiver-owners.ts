import { Injectable } from '@nestjs/common';
import { Authenticator } from '#features/auth';
import { currentAreas, manages } from '../confinement.js';
import type { SendFailure } from '../sending/failure.js';
import type { ReceiverEntity } from './receiver.entity.js';

/**
 * Whoever gave a receiver's URL may be able to read what is sent there, so nothing is sent once they have lost access.
 * That counts as a failed delivery, which is reported and keeps the notifications for the next owner.
 */
@Injectable()
export class ReceiverOwners {
  constructor(private readonly authenticator: Authenticator) {}

  /** Returns why nothing may be sent to the receiver, or null. */
  async refusal({ owner, scope }: ReceiverEntity): Promise<SendFailure | null> {
    if (!owner) return null;
    const rights = await this.authenticator.currentRights(owner);
    // A receiver whose clusters have all been deleted must still be told that their alerts have resolved.
    if (rights && (manages(rights, { scope }) || currentAreas(scope).length === 0)) return null;
    return {
      message: `Its owner, ${owner.name}, is no longer an operator in all of its scope. To take it over, enter its URL again.`,
    };
  }
}
