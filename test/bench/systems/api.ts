import { CadvisorMode } from '#core/clusters';
import { send, type Timed } from '../harness/http.js';

/** A client of one kubetide's GraphQL API. */
export class Api {
  constructor(
    readonly url: string,
    readonly key: string,
  ) {}

  async ask<Data>(query: string, variables: object = {}): Promise<Timed<Data>> {
    const { body, ms } = await send(`${this.url}/graphql`, {
      headers: { 'content-type': 'application/json', authorization: `Bearer ${this.key}` },
      body: JSON.stringify({ query, variables }),
    });
    const { data, errors } = JSON.parse(body) as { data: Data; errors?: unknown };
    if (errors) throw new Error(`kubetide answered with errors: ${JSON.stringify(errors)}`);
    return { body: data, ms };
  }

  /** Returns the cluster's id. */
  register(name: string, connection: object, enabled = true, cadvisor = CadvisorMode.AUTO): Promise<number> {
    return this.change('($input: ClusterCreateInput!)', 'clusterCreate(input: $input)', {
      input: { name, connection, enabled, cadvisor },
    });
  }

  setEnabled(id: number, enabled: boolean): Promise<void> {
    return this.update(id, { enabled });
  }

  async update(id: number, input: object): Promise<void> {
    await this.change('($id: ID!, $input: ClusterUpdateInput!)', 'clusterUpdate(id: $id, input: $input)', {
      id,
      input,
    });
  }

  private async change(parameters: string, field: string, variables: object): Promise<number> {
    const { body } = await this.ask<{ result: { cluster: { id: string } | null; userErrors: unknown } }>(
      `mutation ${parameters} { result: ${field} { cluster { id } userErrors { message } } }`,
      variables,
    );
    const { cluster, userErrors } = body.result;
    if (!cluster) throw new Error(`kubetide refused a cluster: ${JSON.stringify(userErrors)}`);
    return Number(cluster.id);
  }
}
