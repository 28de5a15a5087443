export { GroupsModule } from './groups.module.js';
export { GroupSummer } from './group-summer.js';
export { sharesSince } from './members/cluster-members.js';
export { Grouping } from './members/grouping.js';
export { groupId, partsOfGroupId, type Members } from './members/members.js';
export { GroupSeries } from './schema/group-series.js';
export type { GroupTotals } from './totals/group-totals.js';
