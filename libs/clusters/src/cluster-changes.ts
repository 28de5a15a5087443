import { Injectable } from '@nestjs/common';
import { Subject } from 'rxjs';

/** The id of each cluster that this process has created, updated or deleted, after the commit. */
@Injectable()
export class ClusterChanges extends Subject<number> {}
