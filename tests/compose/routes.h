/* Notes what the solvers choose, so that a change of thresholds cannot leave a route untested. */
#ifndef RESTRIDE_TESTS_COMPOSE_ROUTES_H
#define RESTRIDE_TESTS_COMPOSE_ROUTES_H

/* Since its last call: each type of node, each kind of band, and each method for an overlap. */
void assert_every_route_was_taken(void);

#endif
