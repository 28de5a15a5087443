import { Clusters1767139200000 } from './1767139200000-clusters.js';
import { History1767139300000 } from './1767139300000-history.js';
import { ComponentLookups1767139400000 } from './1767139400000-component-lookups.js';
import { Incidents1767139500000 } from './1767139500000-incidents.js';
import { Delivery1767139600000 } from './1767139600000-delivery.js';
import { Alerting1767139700000 } from './1767139700000-alerting.js';
import { WorkloadSpecs1767139800000 } from './1767139800000-workload-specs.js';
import { RemoteWrite1767139900000 } from './1767139900000-remote-write.js';
import { Access1767140000000 } from './1767140000000-access.js';
import { SecretKey1767140100000 } from './1767140100000-secret-key.js';
import { Leases1767140200000 } from './1767140200000-leases.js';
import { UsageShares1767225600000 } from './1767225600000-usage-shares.js';
import { StorageProblems1767225700000 } from './1767225700000-storage-problems.js';
import { AlertRules1767225710000 } from './1767225710000-alert-rules.js';
import { Policies1767225800000 } from './1767225800000-policies.js';
import { IncidentSearchText1767226140000 } from './1767226140000-incident-search-text.js';
import { Reasons1767312000000 } from './1767312000000-reasons.js';
import { HistoryRevision1767398400000 } from './1767398400000-history-revision.js';
import { CadvisorMode1767484810000 } from './1767484810000-cadvisor-mode.js';
import { StatusHistory1767484820000 } from './1767484820000-status-history.js';
import { Timeline1767484830000 } from './1767484830000-timeline.js';
import { ThrottlingRule1767484840000 } from './1767484840000-throttling-rule.js';
import { MergedChanges1767484850000 } from './1767484850000-merged-changes.js';
import { GpuHistory1767571210000 } from './1767571210000-gpu-history.js';
import { PastLabels1767571220000 } from './1767571220000-past-labels.js';
import { NewestPod1767571225000 } from './1767571225000-newest-pod.js';
import { Prices1767571230000 } from './1767571230000-prices.js';
import { AlertsByTeam1767571240000 } from './1767571240000-alerts-by-team.js';
import { ConfigFile1767571300003 } from './1767571300003-config-file.js';
import { RoleBindings1767572100001 } from './1767572100001-role-bindings.js';
import { Proxies1767571400004 } from './1767571400004-proxies.js';
import { PersonSessions1767572200002 } from './1767572200002-person-sessions.js';
import { Relay1767572500005 } from './1767572500005-relay.js';
import { ReceiverOwners1767572600000 } from './1767572600000-receiver-owners.js';
import { ObjectStates1767572700000 } from './1767572700000-object-states.js';

export const migrations = [
  Clusters1767139200000,
  History1767139300000,
  ComponentLookups1767139400000,
  Incidents1767139500000,
  Delivery1767139600000,
  Alerting1767139700000,
  WorkloadSpecs1767139800000,
  RemoteWrite1767139900000,
  Access1767140000000,
  SecretKey1767140100000,
  Leases1767140200000,
  UsageShares1767225600000,
  StorageProblems1767225700000,
  AlertRules1767225710000,
  Policies1767225800000,
  IncidentSearchText1767226140000,
  Reasons1767312000000,
  HistoryRevision1767398400000,
  CadvisorMode1767484810000,
  StatusHistory1767484820000,
  Timeline1767484830000,
  ThrottlingRule1767484840000,
  MergedChanges1767484850000,
  GpuHistory1767571210000,
  PastLabels1767571220000,
  NewestPod1767571225000,
  Prices1767571230000,
  AlertsByTeam1767571240000,
  ConfigFile1767571300003,
  Proxies1767571400004,
  RoleBindings1767572100001,
  PersonSessions1767572200002,
  Relay1767572500005,
  ReceiverOwners1767572600000,
  ObjectStates1767572700000,
];
