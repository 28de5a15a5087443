const ERRORS = 'userErrors { code field message }';
const PRICE = '{ id clusterId nodeSelector from until nodeHour coreHour gibHour }';

async function change(fleet, mutation, type, input) {
  const text = `mutation ($input: ${type}!) { result: ${mutation}(input: $input) { price ${PRICE} ${ERRORS} } }`;
  return (await fleet.app.query(text, { input })).result;
}

export const setPrice = (fleet, input) => change(fleet, 'priceSet', 'PriceInput', input);

export const endPrice = (fleet, input) => change(fleet, 'priceEnd', 'PriceChangeInput', input);

export async function deletePrice(fleet, id, args = '') {
  return (await fleet.app.query(`mutation { priceDelete(id: ${id} ${args}) { deletedId ${ERRORS} } }`))
    .priceDelete;
}

export const listPrices = async (fleet) => (await fleet.app.query(`{ prices ${PRICE} }`)).prices;
