export type { Rates } from './amounts.js';
export { hourlyCost, HOURS_PER_MONTH, PriceList, type PricedNode } from './price-list.js';
export { PriceReader } from './price-reader.js';
export { PricesModule } from './prices.module.js';
export { PriceEditor } from './price-editor.js';
export { PricedNodes } from './priced-nodes.js';
