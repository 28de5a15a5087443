import { Injectable } from '@nestjs/common';
import { Subject } from 'rxjs';
import type { Cluster } from '#clusters';

/** The cluster of each round that this process has finished, after the commit. */
@Injectable()
export class FinishedRounds extends Subject<Cluster> {}
