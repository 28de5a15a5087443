export async function createKey(fleet, input) {
  const { apiKeyCreate } = await fleet.app.query(
    'mutation ($input: ApiKeyInput!) { apiKeyCreate(input: $input) { secret apiKey { id hint role logs } userErrors { field message } } }',
    { input },
  );
  return apiKeyCreate;
}
