export { PriceEditor } from './price-editor.js';
export { HOURS_PER_MONTH, type PricedNode, type PriceList } from './price-list.js';
export { PriceReader } from './price-reader.js';
export { PricedNodes } from './priced-nodes.js';
export { PricesModule } from './prices.module.js';
export { applyFilePrices, readFilePrices, type FilePriceInput } from './file-prices.js';
export { PriceEntity } from './price.entity.js';
export { AMOUNT_NAMES, hasAmounts } from './amounts.js';
