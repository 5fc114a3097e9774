/* The count-down of a graph's units, for the Spin model checker. Run it with ./check graph.
 *
 * Each `block` is by turns a scout, as in graph_watch and start_units, and a leader, as in ended_unit::pass_on. The
 * graph is a diamond with a tail: 0 leads to 1 and 2, these to 3, and that to 4. Any unit may fail, and a scout may drop
 * what it finds, as it does once the batch is cancelled. Memory is weak, as in completion.pml.
 *
 * Spin checks that no unit runs twice; that each knows the results of its predecessors; that the graph ends once, when
 * all have run but those that descend from one that failed or was dropped; and that whoever ends it knows every result.
 * A graph that never ends shows as an invalid end state.
 */

#define UNITS 5
#define BLOCKS 2
#define NONE 255
#define BIT(unit) (1 << (unit))
#define BEFORE(unit) (unit == 0 -> 0 : (unit <= 2 -> BIT(0) : (unit == 3 -> BIT(1) | BIT(2) : BIT(3))))
#define IS_SOLE(unit) (unit != 3)

/* The shared words, and what each carries. */
byte waits = 2, waits_carries;                /* of unit 3. The others have one edge, and so need no count */
byte live = 1, tail = 1, flow_carries;        /* one word */
byte cells[UNITS] = {0, NONE, NONE, NONE, NONE};
byte cell_carries[UNITS];
byte head;
bool closed;

/* Not part of the protocol. */
byte ran, succeeded, dropped;

/* end_live_units */
inline end_live() {
  atomic {
    assert(live > 0);
    live--;
    last = (live == 0);
    noticed = noticed | flow_carries;
#ifndef WITHOUT_LIVE_RELEASE
    flow_carries = flow_carries | known
#endif
  }
  if
  :: atomic {
      last -> last = false;
#ifndef WITHOUT_LIVE_ACQUIRE
      known = known | noticed;
#endif
      assert(!closed && known == ran);
      for (next : 0 .. UNITS - 1) {
        assert((((ran | dropped) & BIT(next)) != 0) == ((succeeded & BEFORE(next)) == BEFORE(next)))
      }
      closed = true
    }
  :: else
  fi
}

/* Sets `ready` to the successors of `unit` that wait for no other. */
inline count_down() {
  for (next : 1 .. UNITS - 1) {
    if
    :: (BEFORE(next) & BIT(unit)) != 0 && IS_SOLE(next) -> ready = ready | BIT(next)
    :: (BEFORE(next) & BIT(unit)) != 0 && !IS_SOLE(next) ->
      atomic {
        at = waits;
#ifdef WITHOUT_ATOMIC_COUNT_DOWN
      }
      atomic {
#endif
        waits = at - 1;
        noticed = noticed | waits_carries;
#ifndef WITHOUT_EDGE_RELEASE
        waits_carries = waits_carries | known;
#endif
        if
        :: at == 1 -> ready = ready | BIT(next);
#ifndef WITHOUT_EDGE_ACQUIRE
          known = known | noticed
#endif
        :: else
        fi
      }
    :: else
    fi
  }
}

/* queue_units. A unit counts as live before anyone can find it. */
inline queue(ends_own) {
  atomic {
    at = tail;
    count = (ready == (BIT(1) | BIT(2)) -> 2 : 1);
    tail = tail + count;
#ifndef WITHOUT_COUNTING_FIRST
    live = live + count - ends_own
#endif
  }
  for (next : 1 .. UNITS - 1) {
    if
    :: atomic {
        (ready & BIT(next)) != 0 -> cells[at] = next;
#ifndef WITHOUT_QUEUE_RELEASE
        cell_carries[at] = known;
#endif
        at++
      }
    :: else
    fi
  }
#ifdef WITHOUT_COUNTING_FIRST
  live = live + count - ends_own;
#endif
  ready = 0
}

active [BLOCKS] proctype block() {
  byte unit = NONE, next, ready, at, count, known, noticed;
  bool last;

  do
  :: unit == NONE && closed -> break
  :: atomic { unit == NONE && head < UNITS && cells[head] != NONE -> at = head } /* peek */
    atomic {
      noticed = noticed | cell_carries[at];
#ifndef WITHOUT_QUEUE_ACQUIRE
      known = known | noticed;
#endif
      if
#ifndef WITHOUT_CLAIM_CHECK
      :: head != at
#endif
      :: else -> head = at + 1; unit = cells[at]
      fi
    }
    if
    :: unit != NONE -> dropped = dropped | BIT(unit); unit = NONE; end_live()
    :: skip
    fi
  :: atomic {
      unit != NONE -> assert(!closed && (ran & BIT(unit)) == 0);
      assert((known & succeeded & BEFORE(unit)) == BEFORE(unit));
      ran = ran | BIT(unit);
      known = known | BIT(unit)
    }
    if
    :: succeeded = succeeded | BIT(unit); count_down()
    :: skip /* it has failed */
    fi;
    if
    :: ready == 0 -> unit = NONE; end_live()
    :: ready != 0 -> unit = NONE; queue(1) /* the block has no room */
    :: ready != 0 -> /* it keeps the first, which takes over the ended unit's place among the live */
      atomic {
        unit = 1;
        do
        :: (ready & BIT(unit)) == 0 -> unit++
        :: else -> break
        od;
        ready = ready & ~BIT(unit)
      }
      if
      :: ready != 0 -> queue(0)
      :: else
      fi
    fi
  od
}
