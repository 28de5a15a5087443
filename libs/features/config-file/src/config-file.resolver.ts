import { Query, Resolver } from '@nestjs/graphql';
import { Access, CostWeight } from '#platform/api';
import { ConfigExporter } from './exporting/exporter.js';
import { ConfigFile, ConfigStatus } from './status.js';

@Resolver()
export class ConfigFileResolver {
  constructor(
    private readonly status: ConfigStatus,
    private readonly exporter: ConfigExporter,
  ) {}

  @Query(() => ConfigFile, {
    nullable: true,
    description: 'The state of the configuration file. Null if KUBETIDE_CONFIG is not set.',
  })
  @Access('admin')
  configFile(): Promise<ConfigFile | null> {
    return this.status.current();
  }

  @Query(() => String, {
    description:
      'The present clusters, alert rules, receivers, prices and role bindings, as a configuration file. It names a file in place of each secret.',
  })
  @Access('admin')
  @CostWeight(10_000)
  configFileExport(): Promise<string> {
    return this.exporter.toYaml();
  }
}
