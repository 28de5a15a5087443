import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import type { Repository } from 'typeorm';
import {
  cpu,
  gpu,
  memory,
  network,
  status,
  storage,
  type Resource,
  type ResourceName,
} from '#core/processing';
import {
  CpuBlock,
  CpuFrame,
  CpuRollup,
  GpuBlock,
  GpuFrame,
  GpuRollup,
  MemoryBlock,
  MemoryFrame,
  MemoryRollup,
  NetworkBlock,
  NetworkFrame,
  NetworkRollup,
  StatusBlock,
  StatusFrame,
  StatusRollup,
  StorageBlock,
  StorageFrame,
  StorageRollup,
} from './entities.js';
import { ResourceRepository } from './resource.repository.js';

@Injectable()
export class CpuRepository extends ResourceRepository {
  constructor(
    @InjectRepository(CpuFrame) frames: Repository<CpuFrame>,
    @InjectRepository(CpuBlock) blocks: Repository<CpuBlock>,
    @InjectRepository(CpuRollup) rollups: Repository<CpuRollup>,
  ) {
    super(cpu, frames, blocks, rollups);
  }
}

@Injectable()
export class MemoryRepository extends ResourceRepository {
  constructor(
    @InjectRepository(MemoryFrame) frames: Repository<MemoryFrame>,
    @InjectRepository(MemoryBlock) blocks: Repository<MemoryBlock>,
    @InjectRepository(MemoryRollup) rollups: Repository<MemoryRollup>,
  ) {
    super(memory, frames, blocks, rollups);
  }
}

@Injectable()
export class NetworkRepository extends ResourceRepository {
  constructor(
    @InjectRepository(NetworkFrame) frames: Repository<NetworkFrame>,
    @InjectRepository(NetworkBlock) blocks: Repository<NetworkBlock>,
    @InjectRepository(NetworkRollup) rollups: Repository<NetworkRollup>,
  ) {
    super(network, frames, blocks, rollups);
  }
}

@Injectable()
export class StorageRepository extends ResourceRepository {
  constructor(
    @InjectRepository(StorageFrame) frames: Repository<StorageFrame>,
    @InjectRepository(StorageBlock) blocks: Repository<StorageBlock>,
    @InjectRepository(StorageRollup) rollups: Repository<StorageRollup>,
  ) {
    super(storage, frames, blocks, rollups);
  }
}

@Injectable()
export class GpuRepository extends ResourceRepository {
  constructor(
    @InjectRepository(GpuFrame) frames: Repository<GpuFrame>,
    @InjectRepository(GpuBlock) blocks: Repository<GpuBlock>,
    @InjectRepository(GpuRollup) rollups: Repository<GpuRollup>,
  ) {
    super(gpu, frames, blocks, rollups);
  }
}

@Injectable()
export class StatusRepository extends ResourceRepository {
  constructor(
    @InjectRepository(StatusFrame) frames: Repository<StatusFrame>,
    @InjectRepository(StatusBlock) blocks: Repository<StatusBlock>,
    @InjectRepository(StatusRollup) rollups: Repository<StatusRollup>,
  ) {
    super(status, frames, blocks, rollups);
  }
}

/** Holds the repository of each resource. */
@Injectable()
export class ResourceRepositories {
  readonly all: readonly ResourceRepository[];
  private readonly byName: Record<ResourceName, ResourceRepository>;

  constructor(
    cpu: CpuRepository,
    memory: MemoryRepository,
    network: NetworkRepository,
    storage: StorageRepository,
    gpu: GpuRepository,
    status: StatusRepository,
  ) {
    this.byName = { cpu, memory, network, storage, gpu, status };
    this.all = Object.values(this.byName);
  }

  of({ name }: Resource): ResourceRepository {
    return this.byName[name];
  }
}
