import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { Repository } from 'typeorm';
import { PriceList } from './price-list.js';
import { PriceEntity } from './price.entity.js';

@Injectable()
export class PriceReader {
  constructor(@InjectRepository(PriceEntity) private readonly rows: Repository<PriceEntity>) {}

  /** Reads every price. Nothing is cached, so all replicas see an edit at once. */
  async load(): Promise<PriceList<PriceEntity>> {
    return new PriceList(await this.rows.find());
  }
}
