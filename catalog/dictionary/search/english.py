"""What search knows about English. The browser gets these lists in the index."""

from whoosh.lang.stopwords import stoplists

STOP_WORDS = frozenset(stoplists["en"]) | {
    "would",
    "could",
    "whose",
    "also",
    "please",
    "us",
    "per",
    "vs",
    "versus",
    "的",
    "是",
    "了",
}

# A query that starts with one of these is a sentence.
OPENERS = frozenset(
    "what which who whom whose when where why how show list find give tell is are do does did can".split()  # noqa: SIM905
)

# These say what to do with the data, not where it is. In a sentence they count for little. They are never corrected.
_FILLERS = """
    many much number count total sum average mean maximum minimum max min percentage percent ratio proportion
    show list find give tell return get display provide calculate compute indicate identify include need want
    know see look best worst top bottom highest lowest largest smallest biggest greatest longest shortest latest
    earliest oldest youngest least less fewer fewest greater higher lower larger smaller older younger longer
    shorter equal different distinct unique every ever never either along among across without within
    whether since one two three four five ten ascending descending alphabetical alphabetically sorted ordered
    corresponding respective table tables column columns data information info named called made make use used
    got
"""
FILLERS = frozenset(_FILLERS.split())

# These name a table or a column elsewhere, but here they say what to do. The browser uses the same pattern.
INSTRUCTION = (
    r"(?:^ *|[.?!] +|please )(?:state|name|select|order|sort|rank|describe)(?= (?:the|all|them)[^a-z])"
    r"|(?:ascending|descending|increasing|decreasing|alphabetic|alphabetical|chronological|reverse) order(?![a-z])"
    r"|in order of "
)

# An ending, and what the word may have had in its place. They lead from a typed word to one in the index.
ENDINGS = (
    ("s", ""), ("es", ""), ("ies", "y"), ("ed", "e"), ("ed", ""), ("ied", "y"), ("ing", "e"), ("ing", ""),
    ("ly", ""), ("ment", ""), ("ation", "e"), ("ation", ""), ("ion", "e"), ("ion", ""),
    ("er", "e"), ("er", ""), ("est", ""), ("al", ""), ("ity", ""), ("e", ""),
)  # fmt: skip

# Each group is of abbreviations, spellings and forms that no stemmer brings together.
_SAME = """
    account acct acc; address addr; amount amt; average avg; balance bal; category cat; code cd; company co;
    count cnt; country ctry; currency ccy curr; customer cust; date dt; department dept; description desc descr;
    destination dest; document doc; employee emp; identifier id; invoice inv; language lang; latitude lat;
    location loc; longitude lon lng;
    manager mgr; maximum max; message msg; minimum min; number num nbr no; order ord; organization organisation org;
    payment pmt pymt; percent percentage pct; previous prev; product prod; quantity qty; reference ref; revenue rev;
    sequence seq; source src; statistics stats; student stu; subscription sub; telephone phone tel; temperature temp;
    timestamp ts; transaction txn trx trans; user usr; value val; version ver; warehouse wh; abbreviation abbr abbrev;
    day daily; week weekly wk; month monthly mth; quarter quarterly qtr; year yearly annual yr; hour hourly hr;
    person people; child children; man men male; woman women female; sex gender; pay paid payment; sell sold sale;
    buy bought purchase; spend spent; send sent; win won winner; lose lost loser; write wrote written; teach taught;
    birth born; death died; age old oldest older young youngest younger; height tall tallest taller;
    weight heavy heaviest heavier; price expensive cheap cheapest; color colour; center centre; license licence;
    dob date_of_birth birthday birth_date; fname first_name forename; lname last_name surname; zip postcode postal_code;
    ltv clv lifetime_value; mrr monthly_recurring_revenue; arr annual_recurring_revenue; aov average_order_value;
    dau daily_active_users; mau monthly_active_users; ytd year_to_date; mtd month_to_date
"""
SYNONYMS = [group.split() for group in _SAME.split(";")]

# Search doesn't read rows, but a common value suggests the column that holds it. Each group is of columns, then values.
# 1999 stands for every year.
_VALUES = """
    gender sex: male female man men woman women boy girl; marital: married divorced; year date: 1999;
    month date: january february march april june july august september october november december;
    date day: monday tuesday wednesday thursday friday saturday sunday weekend today yesterday;
    price cost amount: dollar euro usd; duration length: long longer longest short shorter shortest;
    speed: fast faster fastest slow slower slowest;
    color colour: black blue brown green grey gray orange pink purple red white yellow;
    language: english french german spanish italian chinese japanese portuguese russian arabic speak spoken;
    continent region: africa african asia asian europe european oceania;
    country nation nationality: afghanistan algeria america american argentina australia australian austria bangladesh
    belgium brazil brazilian britain british bulgaria canada canadian chile china chinese colombia croatia cuba denmark
    dutch egypt england estonia ethiopia finland france french german germany ghana greece hungary iceland india indian
    indonesia iran iraq ireland irish israel italian italy japan japanese kenya korea korean malaysia mexican mexico
    morocco netherlands nigeria norway pakistan peru philippines poland portugal romania russia russian scotland
    singapore spain spanish sweden swedish swiss switzerland taiwan thailand turkey uk ukraine usa venezuela vietnam;
    state: alabama alaska arizona arkansas california carolina colorado connecticut dakota delaware florida georgia
    hawaii idaho illinois indiana iowa kansas kentucky louisiana maine maryland massachusetts michigan minnesota
    mississippi missouri montana nebraska nevada ohio oklahoma oregon pennsylvania tennessee texas utah vermont
    virginia washington wisconsin wyoming;
    city: amsterdam atlanta beijing berlin boston chicago dallas delhi dubai houston london madrid miami moscow mumbai
    paris rome seattle shanghai sydney tokyo toronto
"""
VALUES = [[half.split() for half in group.split(":")] for group in _VALUES.split(";")]
