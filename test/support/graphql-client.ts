/** A client of a running server, as any user's program would be. */
export function graphqlClient(url, key, send = fetch) {
  /** The whole reply: data and errors. */
  async function request(query, variables = {}) {
    const response = await send(`${url}/graphql`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', authorization: `Bearer ${key}` },
      body: JSON.stringify({ query, variables }),
    });
    return JSON.parse(await response.text());
  }

  /** The data of a reply that must have no errors. */
  async function query(text, variables = {}) {
    const { data, errors } = await request(text, variables);
    if (errors) throw new Error(`The reply has errors: ${JSON.stringify(errors)}`);
    return data;
  }

  return { request, query };
}
