import { Module } from '@nestjs/common';
import { ClustersModule } from '#core/clusters';
import { QueryModule } from '#core/query';
import { StorageModule } from '#core/storage';
import { PricesModule } from '#features/prices';
import { LegacyShareReader } from './legacy-share-reader.js';
import { UsageReader } from './usage-reader.js';
import { ShareReader } from './share-reader.js';
import { SharedNamespaces } from './shared-namespaces.js';
import { UsageReporter } from './usage-reporter.js';
import { UsageResolver } from './usage.resolver.js';

@Module({
  imports: [ClustersModule, PricesModule, QueryModule, StorageModule],
  providers: [ShareReader, SharedNamespaces, UsageReader, LegacyShareReader, UsageReporter, UsageResolver],
  exports: [UsageReporter],
})
export class UsageModule {}
