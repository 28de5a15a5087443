export { GroupsModule } from './groups.module.js';
export { groupId, type Members } from './members/members.js';
export { GroupSeries } from './schema/group-series.js';
export { GroupTotals } from './totals/group-totals.js';
