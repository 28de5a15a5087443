import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { ClustersModule } from '#core/clusters';
import { StorageModule } from '#core/storage';
import { NodePricesResolver } from './node-prices.resolver.js';
import { PriceEditor } from './price-editor.js';
import { PriceReader } from './price-reader.js';
import { PriceEntity } from './price.entity.js';
import { PricedNodes } from './priced-nodes.js';
import { PricesResolver } from './prices.resolver.js';

@Module({
  imports: [TypeOrmModule.forFeature([PriceEntity]), ClustersModule, StorageModule],
  providers: [PriceReader, PricedNodes, PriceEditor, PricesResolver, NodePricesResolver],
  exports: [PriceReader, PricedNodes],
})
export class PricesModule {}
