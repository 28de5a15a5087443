import { Module } from '@nestjs/common';
import { AdminKey } from './admin-key.js';

@Module({ providers: [AdminKey], exports: [AdminKey] })
export class AuthModule {}
