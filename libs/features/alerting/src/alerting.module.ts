import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { ClustersModule } from '#core/clusters';
import { CollectionModule } from '#core/collection';
import { QueryModule } from '#core/query';
import { StorageModule } from '#core/storage';
import { IncidentsModule } from '#features/incidents';
import { NotificationsModule } from '#features/notifications';
import { AlertLedger } from './alerts/alert-ledger.js';
import { AlertList } from './alerts/alert-list.js';
import { AlertMaintenance } from './alerts/alert-maintenance.js';
import { AlertEntity } from './alerts/alert.entity.js';
import { AlertsResolver } from './alerts/alerts.resolver.js';
import { ResolvedReasonResolver } from './alerts/resolved-reason.resolver.js';
import { Checks } from './checks/checks.js';
import { RuleEvaluator } from './rule-evaluator.js';
import { FullPvcPreview } from './preview/full-pvc-preview.js';
import { PastRounds } from './preview/past-rounds.js';
import { RulePreviewer } from './preview/rule-previewer.js';
import { RuleEditor } from './rules/rule-editor.js';
import { AlertRule } from './rules/rule.js';
import { RulesResolver } from './rules/rules.resolver.js';
import { SilenceCountsResolver } from './silences/silence-counts.resolver.js';
import { Silence } from './silences/silence.js';
import { Silences } from './silences/silences.js';
import { SilencesResolver } from './silences/silences.resolver.js';
import { StorageWatchdog } from './storage-watchdog.js';
import { FileRules } from './rules/file-rules.js';

@Module({
  imports: [
    TypeOrmModule.forFeature([AlertRule, AlertEntity, Silence]),
    ClustersModule,
    CollectionModule,
    NotificationsModule,
    IncidentsModule,
    QueryModule,
    StorageModule,
  ],
  providers: [
    FileRules,
    AlertLedger,
    AlertList,
    AlertMaintenance,
    AlertsResolver,
    Checks,
    RuleEvaluator,
    FullPvcPreview,
    PastRounds,
    RulePreviewer,
    ResolvedReasonResolver,
    RuleEditor,
    RulesResolver,
    SilenceCountsResolver,
    Silences,
    SilencesResolver,
    StorageWatchdog,
  ],
  exports: [FileRules],
})
export class AlertingModule {}
