import { Args, Mutation, Query, Resolver } from '@nestjs/graphql';
import { Access, Audited, CostWeight } from '#platform/api';
import { PriceEditor } from './price-editor.js';
import {
  PriceChangeInput,
  PriceDeleteArgs,
  PriceDeletePayload,
  PriceInput,
  PricePayload,
} from './price-inputs.js';
import { PriceReader } from './price-reader.js';
import { Price } from './price.js';

/** A price has no name, so the audit trail describes it by where and when it applies. */
const NAMED = {
  nameQuery: `SELECT concat_ws(', ', coalesce('Cluster ' || cluster.name, 'All clusters'), 'nodes ' || node_selector,
      'from ' || to_char(applies_from AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI "UTC"')) AS name
    FROM price LEFT JOIN cluster ON cluster.id = cluster_id WHERE price.id = $1`,
};

@Resolver()
export class PricesResolver {
  constructor(
    private readonly reader: PriceReader,
    private readonly editor: PriceEditor,
  ) {}

  @Query(() => [Price], {
    description: 'The stored prices, past and future, in order of precedence and then newest first.',
  })
  @Access('fleet')
  @CostWeight(1000)
  async prices(): Promise<Price[]> {
    return (await this.reader.load()).all();
  }

  @Mutation(() => PricePayload, {
    description:
      'Sets the price of some nodes from an hour on. Earlier hours keep the price that they had. It overwrites a price with the same cluster, selector and hour.',
  })
  @Audited('Set price', NAMED)
  priceSet(@Args('input', { description: 'The new price.' }) input: PriceInput): Promise<PricePayload> {
    return this.editor.set(input);
  }

  @Mutation(() => PricePayload, {
    description: 'Ends a price from an hour on, after which the prices of lower precedence apply.',
  })
  @Audited('End price', NAMED)
  priceEnd(
    @Args('input', { description: 'Which price ends, and when.' }) input: PriceChangeInput,
  ): Promise<PricePayload> {
    return this.editor.end(input);
  }

  @Mutation(() => PriceDeletePayload, {
    description: 'Deletes a price that was a mistake. The one before it applies to its hours instead.',
  })
  @Audited('Delete price', NAMED)
  priceDelete(@Args() args: PriceDeleteArgs): Promise<PriceDeletePayload> {
    return this.editor.delete(args);
  }
}
