import { Injectable } from '@nestjs/common';
import { Field, ObjectType } from '@nestjs/graphql';
import { uniqBy } from 'es-toolkit';
import { Access, DateTimeScalar } from '#platform/api';
import { ProvidesGauges, type DatabaseGauges, type GaugeReading } from '#platform/database';
import { FileRecords } from './applying/file-records.js';
import { ConfigFileProblem } from './problem.js';

@ObjectType({ description: 'The state of the configuration file, over all replicas.' })
@Access('admin')
export class ConfigFile {
  @Field({ description: 'The value of KUBETIDE_CONFIG.' })
  path!: string;

  @Field(() => DateTimeScalar, {
    nullable: true,
    description: 'When a file was last applied. Null if never.',
  })
  appliedAt!: Date | null;

  @Field({ description: 'Whether every replica has the file that was applied.' })
  upToDate!: boolean;

  @Field(() => [ConfigFileProblem], {
    description: "Why a replica's file was not applied. What was applied before stays in effect.",
  })
  problems!: ConfigFileProblem[];
}

@Injectable()
@ProvidesGauges()
export class ConfigStatus implements DatabaseGauges {
  constructor(private readonly records: FileRecords) {}

  /** Null if no replica has a file. */
  async current(): Promise<ConfigFile | null> {
    const replicas = await this.records.replicas();
    const shown = replicas.find(({ problems }) => problems.length > 0) ?? replicas[0];
    if (!shown) return null;
    const applied = await this.records.applied();
    return {
      path: shown.path,
      appliedAt: applied?.appliedAt ?? null,
      upToDate: replicas.every(({ digest }) => digest === applied?.digest),
      problems: uniqBy(
        replicas.flatMap(({ problems }) => problems),
        (problem) => JSON.stringify(problem),
      ),
    };
  }

  async read(): Promise<GaugeReading[]> {
    const status = await this.current();
    return [
      {
        name: 'config_file_problems',
        help: 'Problems that keep the configuration file from being applied.',
        value: status?.problems.length ?? null,
      },
      {
        name: 'config_file_up_to_date',
        help: 'Whether every replica has the configuration file that was applied: 1 or 0.',
        value: status && Number(status.upToDate),
      },
    ];
  }
}
