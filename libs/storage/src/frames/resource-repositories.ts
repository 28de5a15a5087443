import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import type { Repository } from 'typeorm';
import { cpu, memory, network, storage, type Resource, type ResourceName } from '#processing';
import { CpuFrame, MemoryFrame, NetworkFrame, StorageFrame } from './frame.entity.js';
import { ResourceRepository } from './resource.repository.js';

@Injectable()
export class CpuRepository extends ResourceRepository {
  constructor(@InjectRepository(CpuFrame) frames: Repository<CpuFrame>) {
    super(cpu, frames);
  }
}

@Injectable()
export class MemoryRepository extends ResourceRepository {
  constructor(@InjectRepository(MemoryFrame) frames: Repository<MemoryFrame>) {
    super(memory, frames);
  }
}

@Injectable()
export class NetworkRepository extends ResourceRepository {
  constructor(@InjectRepository(NetworkFrame) frames: Repository<NetworkFrame>) {
    super(network, frames);
  }
}

@Injectable()
export class StorageRepository extends ResourceRepository {
  constructor(@InjectRepository(StorageFrame) frames: Repository<StorageFrame>) {
    super(storage, frames);
  }
}

@Injectable()
export class ResourceRepositories {
  readonly all: readonly ResourceRepository[];
  private readonly byName: Record<ResourceName, ResourceRepository>;

  constructor(
    cpu: CpuRepository,
    memory: MemoryRepository,
    network: NetworkRepository,
    storage: StorageRepository,
  ) {
    this.byName = { cpu, memory, network, storage };
    this.all = Object.values(this.byName);
  }

  of({ name }: Resource): ResourceRepository {
    return this.byName[name];
  }
}
