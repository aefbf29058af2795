"""The search's constants, with their reasons.

Some cover for one another, so judge a deletion together with the earlier ones, on fresh seeds.
Those that a compiled kernel reads stand beside it, since numba's cache does not notice another file.
"""

# ---- Every background

# A tolerance that holds less than this share of a cluster cuts a chance slice out of its noise.
LEAST_HELD = 0.25
# A cluster is part of a stronger one that has this share of its members within tolerance.
ABSORBED = 0.8
# A point within σ_d of a model is a member, and one beyond this multiple is not. Between, its odds decide.
SLACK = 1.25
# The same factor, both ways, where d varies much from one tuple to the next, as among faces.
DOUBT = 1.5
# An alternation of fitting and assigning has settled by now, or never will.
ALTERNATIONS = 8
# A count that was asked for is made up from at most so many more starts.
EXTRA_STARTS = 200

# ---- Points: hypotheses

# A round draws its hypotheses among so many unexplained points. Models are fitted and tested on so many.
SEARCHED, FITTED = 2_000, 30_000
# The best models of a sample that shows nothing are judged again on so many points.
JUDGED = 12_000
# A round ends after so many rejected hypotheses, and the search after so many rounds.
FAILURES, ROUNDS = 6, 40
# Thick structures are sought if thin ones leave this share of the points.
MOSTLY_LEFT = 0.45
# Large data can hold faint structures, which one sample misses: a further try for each so many points.
POINTS_PER_TRY, TRIES = 20_000, 4
# One round computes at most so many residuals, and keeps those of so many models.
RESIDUALS, SHORTLIST = 8_000_000, 160
# The smallest structure sought has so many points, and one in so many more; so many tuples should hit it.
SMALLEST, SMALLEST_SHARE, HITS = 12, 40, 6
# Models that need it are polished: so many, in so many steps, on so many points; at least on so many times k.
POLISHED, POLISHING_STEPS, POLISHED_ON, POLISHING_POINTS = 48, 8, 128, 3
# Their round ends at a band with under this share of the evidence of one that was accepted.
STALE = 0.7
# No background is quite even, and the more points the more that shows: one more nat for each so many.
POINTS_PER_NAT = 500
# A rejected hypothesis this strong and this many bins under the horizon, such as a dense clump, would
# crowd out the rest in every round. Its points are set aside.
STRIKING, FINE_BINS = 40.0, 6
# A band with so many nats of evidence is grown at once. A fainter one is first improved by an ascent.
PLAIN = 20.0
# A hypothesis is used up once this share of its inliers is explained.
USED_UP = 0.3
# A rough model misses some of its points, while a core must stay within them.
CORE_SHARE = 0.8
# An ascent sees so many of a structure's points; more cost time and add nothing.
THINNED = 30
# Thinning a structure also leaves out the points within so many widths of it.
FRINGE_REACH = 6.0
# In data larger than a round, an ascent ranges over so many points nearest its prior.
NEARBY = 300
# An ascent whose maximum is not reported ranges over only so many points besides its prior.
SPARE = 4
# A point this many times farther from the middle than the typical one is a stray.
STRAY = 30
# A column's unit is its range without one value in so many at each end, and without an extreme one that
# lies so many ranges away.
TRIMMED, FAR_CODE = 100, 3.0
# Where units differ by this factor, they may hide a level structure, and the user's own get a second look.
UNEQUAL_UNITS = 2.0
# Data is on a grid when this share of the values in every column repeats.
COARSE = 0.9
# Among more than so many distinct points, copies that most of them have are no evidence.
PILES = 50
# For small structures, large data is cut into tiles of so many points, each searched with so many tuples.
# The bands of the best so many tiles are grown.
TILE, TILE_TUPLES, BEST_TILES = 500, 500, 12
# A structure of so many points is thick if it is under so many times as long as its noise, or under so many
# with residuals that neighbours share.
THICK_POINTS, VERY_THICK, THICK = 150, 100, 500
# A closer look reaches this multiple of that noise, for structures so many times finer. There are so many.
CLOSER, FINER, CLOSER_LOOKS = 1.2, 3.0, 3

# ---- Points: growth

# Growth stops after so many steps, or when noise and size change by less than this; a refit, than that.
GROWTH_STEPS, GROWN, SETTLED = 20, 0.04, 0.012
# A structure under so many times as long as its noise, and of so many points, may be a slab of a cloud.
SLAB, SLAB_POINTS = 65, 60
# A structure of about this significance may be a lucky sliver of a wider one, and is grown again.
SLIVERS = (-4.0, 5.0)
# Noise may grow along a structure of so many points, if that gains so many nats. It stays within this
# factor of the noise at the middle.
FLARED_POINTS, FLARE_PRICE, NARROWEST = 40, 5.0, 0.08
# The background is counted out to this share of a structure's length, and to so many times its noise.
SIDEBAND, SIDEBAND_NOISES = 0.2, 4
# A sideband needs only so many points, and so many for each member.
SIDEBAND_POINTS, SIDEBAND_SIZES = 400, 4
# A density so many nats under its own background is left out of the sums.
NEGLIGIBLE = 6.0
# A structure of this significance is tested again only when it has moved, and at the end.
BEYOND_RIVALS = 10.0
# The density along a model is estimated from so many members, with a kernel that holds so many of them,
# and one in so many more.
ANCHORS, KERNEL_MASS, KERNEL_SHARE = 200, 6, 25
# On a log scale, how much the noise and the size of two structures of one scene differ by chance.
SPREAD = 0.25
# A structure's noise is drawn towards a peer's with up to so many degrees of freedom, unless that is
# this much larger, and so may be two structures in one band.
POOLED_FREEDOM, LARGER_PEER = 20, 1.6
# It is likened to at most so many, or the time would grow with the square of their number.
PEERS = 20

# ---- Points: significance, in powers of ten

# Structures not yet found crowd the sidebands, so one is kept on less until the search ends.
PROVISIONAL = -3.0
# A candidate just like one this sure needs this much less. At noise 0.03 that is worth 0.03 of F.
SURE, SIMILARITY_CREDIT = 2.0, 4.0
# A faint structure counts beside others, but in all they must reach this.
BEYOND_DOUBT = 0.8
# The band that is tested reaches so many times the noise past the typical residual.
BAND = 1.2
# However many points agree, a band must be this much denser than its sidebands: no background is quite even.
LEAST_CONTRAST = 1.5
# The close part of a sideband ends at so many band widths. A part counts, less so many deviations.
CLOSE, SURE_DEVIATIONS = 3.0, 1.5
# Besides its tuple, a structure chose its width and its extent: nats, set on structureless scenes.
LOG_CHOICES = 3.0
# With this share of the points and so nothing beside it, a structure must be this much more slender.
ALONE, ALONE_SLENDERNESS = 0.8, 1.8
# Points within so many times the noise of each other along a model are one clump, if they are this much
# denser than those within so many times that reach.
CLUMP, CLUMP_CONTRAST, AROUND_CLUMP = 2.0, 1.6, 3.0
# A level structure that fills its column is a cloud in other units, if that is likelier by so many nats,
# or its kurtosis is so many standard errors under a normal law's.
CLOUD_ODDS, CLOUD_TAILS = 2.0, 2.3

# ---- Points: choosing curves anew

# In so many passes, up to so many curves whose log noise is this near the median are chosen anew.
RESELECTIONS, RESELECTED, ALIKE = 3, 12, 0.7
# Each curve gives models through so many tuples. So many are kept, with its own points at this weight.
RESELECTION_TUPLES, RESELECTION_MODELS, OWN_WEIGHT = 2_000, 32, 0.7
# A point counts within so many noises of a model, and within these multiples of that in the refits.
RESELECTION_REACH, RESELECTION_SLACKS = 3.0, (2, 1.5, 1, 1)
# A model costs what this many times k points on it would gain.
RESELECTION_PRICE = 2.0

# ---- Points: splitting and joining

# A split is judged on so many members, from models through so many tuples and patches, into so many parts.
SPLIT_POINTS, SPLIT_TUPLES, SPLIT_PATCHES, SPLIT_PARTS = 240, 48, 12, 6
# A part has at least so many members more than a hyperedge.
SMALLEST_PART = 6
# The prior odds of a structure unlike all its peers, which keep one of many like lines from being split.
UNLIKE = 0.002
# What a further model must gain in log-likelihood: outright, and for each parameter.
PRICE, PARAMETER_PRICE = 4.0, 1.5
# And for each point, since no real surface is exact. Any bend makes two models side by side fit better,
# so they pay more than two that run through one another.
MINGLED_PRICE, SIDE_BY_SIDE_PRICE = 0.02, 0.5
# How far behind the one model several unrefined ones may start, in nats for each parameter.
HANDICAP = 2.0
# A structure whose noise is under this multiple of what dithering adds has hardly any but its rounding.
ROUNDING = 1.9
# Neighbours that explain this share of each other's residuals lie on a bend.
BENT = 0.3
# Two pieces are tried as one if the second is within so many times the noise of the first one's model
# (more where models reach poorly), and of their common model.
JOINING_REACH, CONTIGUOUS_REACH, JOINED_REACH = 5, 40, 2.5
# A curved piece may be part of an uneven flat if it turns by under so many radians.
GENTLE_TURN = 1.0
# Among more structures than this, pairs are first screened on as many members.
GLANCED = 12
# The union must hold this share of each piece, and be at most so many times as noisy as the thinner.
JOINED_SHARE, JOINED_NOISE = 0.8, 4

# ---- Peaks

# The density is estimated on so many points, from so many neighbours for each doubling of them, but so few
# that so many groups could each hold their own.
LANDSCAPE, NEIGHBOURS_PER_BIT, FEWEST_GROUPS = 12_000, 1.5, 5
# The background is read at so many random places, from this quantile of their distances to the data.
PROBES, EMPTIEST = 300, 0.85
# The box ends at most this share of its side beyond all but this share of the points.
BOX_MARGIN, BOX_TRIM = 0.25, 0.01
# A valley must be so many standard errors deep, and this share more of what the best of many reaches by
# chance.
VALLEY, VALLEY_GROWTH = 1.0, 0.8
# Up to so many dimensions any chance narrowing of a hill is a pass. So one that keeps this share of its
# peak's height above the background must be so many errors deeper.
FEW_DIMENSIONS, HIGH_PASS, NARROW_VALLEY = 3.0, 0.45, 2.5
# Between hills of so many neighbourhoods, a gap with under this share of k² neighbours across it is so many
# errors deeper for each factor e.
BESIDE_A_GAP, FEW_ACROSS, GAP_DEPTH = 3.0, 0.125, 2.0
# Hills of so many points are also compared along the line between them. Two normal laws pay so many nats,
# and the dip between them must be this deep.
COUNTED_POINTS, DIP_PRICE, DIP_CONTRAST = 15, 1.0, 2.2
# A hill holds its own centre if that has this multiple of the neighbours that a typical member has.
SOLID = 1.1
# To make up a count that was asked for, the bar is lowered to these shares in turn.
LOWER_BARS = (1.0, 0.85, 0.7)
# A peak must stand so many ripples higher than a valley is deep, since the background is itself estimated.
ABOVE_FLOOR = 1.0
# A hill's dense points stand this many times, and this many ripples, above the background.
HILL_CONTRAST, HILL_RIPPLES = 4.0, 2.0
# A point whose neighbours are this much farther than its neighbours' are is on a fringe.
FRINGE = 1.8
# A dense point reaches this share of its radius for each factor e by which that is under the background's,
# between these shares.
REACH, REACHES = 0.6, (0.3, 2.0)
# Under a given σ_d, a point counts if its neighbours lie within this multiple of it.
LOOSEST = 2.0
# Unrefined, σ_d is this multiple of a cluster's root-mean-square radius.
SPANNED = 4.0

# ---- Starts from vertices

# Priors and ascents range over a sample of so many vertices; growth always visits all.
SAMPLED_VERTICES = 1_000
# The search ends after so many starts in a row bring nothing new; more on a graph, where they cost less.
PATIENCE, GRAPH_PATIENCE = 30, 100
# A prior has so many vertices at least, and an automatic core at most: it costs its size to the power k.
SMALLEST_PRIOR, LARGEST_CORE = 5, 10
# σ_d is this share of the d within which nearly all of a cluster's members lie.
TYPICAL_SHARE, NEARLY_ALL = 0.8, 0.9

# ---- Gaps

# The band beside a group ends at one of these multiples of the group's own width.
GAP_WIDTHS = (1.5, 2, 3, 5, 10, 30)
# A user's fitted model has so many more ways to be lucky than one through k − 1 vertices.
MODEL_TRIALS = 100
# However many points attest it, a gentle slope in the background is no structure.
GAP_CONTRAST = 3.0
# A set does not agree with itself if this share of its hyperedges is this light.
DISAGREEING, NEXT_TO_NOTHING = 0.35, 0.01
# With nothing beside it, the data is one cluster if its lightest quarter of weights is this heavy, or
# for a subspace, if its singular values drop by this factor.
ALL_HEAVY, SPECTRAL_DROP = 0.6, 0.45

# ---- Spans, set on draws from Extended Yale B

# No row counts as explained beyond this share of its energy, which keeps the Gram matrix invertible.
RIDGE = 1.2e-3
# Rows are noisy when all the others leave this share of their energy; this share of that is taken off.
NOISY, DENOISING = 0.018, 0.85
# A group's typical margin is at least this, and a newcomer's at least that.
LEAST_MARGIN, JOINING_MARGIN = 0.5, -0.8
# A member's tie is at least this share of the median one, and at least that; the median at least that.
LEAST_TIE, TIE_FLOOR, LEAST_MEDIAN_TIE = 0.27, 0.35, 0.9
# A group that holds most of the data explains strangers too, so it asks this much more tie for each nat.
MAJORITY_TIE = 0.4
# A majority always has a wide margin. It must also be this isolated, or leave this little unexplained.
MAJORITY_ISOLATION, MAJORITY_RESIDUAL = -0.55, 0.02
# Parts with a weaker bond than the first are two groups, and with a stronger one than the second are one.
# More data explains more of any bond away, so both also stay under the third over √n.
SPLIT_BOND, JOIN_BOND, BOND_BY_SIZE = 0.11, 0.18, 1.1
# Other people's images leave at least this share of a face's energy unexplained, where its own leave under
# 2%.
STRANGER = 0.026
# A row is near a group within this multiple of the members' own residual. Two groups are one person's if
# their subspace leaves at most that multiple of what their own two leave.
NEAR, ONE_PERSON = 6.0, 4.5
# Beside a group with this share of the rows, the rest is too thin a background to vouch for it.
LARGE_SHARE = 0.3
# Two groups together are isolated too, so a set's isolation falls with this power of its size.
SIZE_PENALTY = 0.6
# The greedy order is followed for so many rows, and begun again from so many in its midst.
SPAN_ORDER, SPAN_RESTARTS = 160, 3

# ---- Bodies, set on half of Hopkins155

# Bodies are sought among so many tracks, and up to so many. Each has so many tracks at least.
TRACKS, MOST_BODIES, FEWEST_TRACKS = 600, 9, 10
# Tracks rank so many flats, each through four of so many neighbours, and so many maps between two frames
# for each of two gaps: one frame, and this share of them. They are compared by this best share.
FLATS, NEAR_TRACKS, FRAME_PAIRS, FAR_FRAMES, BEST_SHARE = 1_000, 12, 2_000, 0.3, 0.1
# A track is lost if it misses all flats of others by this share of its own travel, or by this multiple of
# the lower quartile; but never by under this share of the picture.
WANDERING, LOST, STILL = 0.35, 10.0, 0.006
# The weights of the four signs that two groups are two bodies, and the mean that they must reach. Two
# that are all there is need less.
SIGNS_APART, APART, TWO_APART = (3.0, 1.0, 0.8, 1.6), 3.6, 2.8
# Residuals are white if no direction has this multiple of what noise could give it. Then so many nats part
# bodies.
WHITE, CLEARLY_APART = 1.3, 0.15
# Beyond what perspective adds, that can be told from over so many tracks and coordinates.
STEADY_FROM = 24
# Two parallel planes of tracks are two bodies if one plane for both is worse by so many nats.
SLIDING = 3.0

# ---- Links

# The greedy order is followed so far, and then four times as far while it may still pay, up to this.
FIRST_ORDER, LONGEST_ORDER = 48, 3_072
# A prior takes so many among so many of a vertex's hyperedges, and a core is sought from so many members.
PRIOR_EDGES, PRIOR_CHOICES, CORE_STARTS = 12, 200, 20
# Fruitless starts end once the mean degree, times their number, is this.
PATIENT_LINKS = 12_000
# So many weights are ranked exactly. More are binned, by so many bits.
RANKED, LEVEL_BITS = 200_000, 16
# A set of between these shares of the vertices lifts the mean that it is compared with, so its closure
# may vouch for it, at this discount.
HALF_A_GRAPH, CLOSURE_DISCOUNT = (0.2, 0.6), 0.8
# Degrees are uneven if their variance is this many times their mean, beyond the usual spread.
UNEVEN = 2.0
# In a graph this small even a clique may be chance, so a set this complete and this isolated counts, if
# the groups hold this share of its weight.
SMALL_GRAPH, NEARLY = 60, 0.75
