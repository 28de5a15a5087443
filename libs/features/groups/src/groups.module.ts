import { Module } from '@nestjs/common';
import { ClustersModule } from '#core/clusters';
import { QueryModule } from '#core/query';
import { StorageModule } from '#core/storage';
import { GroupLister } from './group-lister.js';
import { GroupSummer } from './group-summer.js';
import { GroupsResolver } from './groups.resolver.js';

@Module({
  imports: [ClustersModule, QueryModule, StorageModule],
  providers: [GroupLister, GroupSummer, GroupsResolver],
  exports: [GroupSummer],
})
export class GroupsModule {}
