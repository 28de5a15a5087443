import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { PriceReader } from './price-reader.js';
import { PriceEntity } from './price.entity.js';

@Module({
  imports: [TypeOrmModule.forFeature([PriceEntity])],
  providers: [PriceReader],
  exports: [PriceReader],
})
export class PricesModule {}
