import { Module } from '@nestjs/common';
import { QueryModule } from '#core/query';
import { TimelineModule } from '#features/timeline';
import { Diagnoser } from './diagnoser.js';
import {
  AlertDiagnosisResolver,
  ComponentDiagnosisResolver,
  IncidentDiagnosisResolver,
} from './diagnosis.resolvers.js';

@Module({
  imports: [QueryModule, TimelineModule],
  providers: [Diagnoser, AlertDiagnosisResolver, ComponentDiagnosisResolver, IncidentDiagnosisResolver],
})
export class DiagnosisModule {}
