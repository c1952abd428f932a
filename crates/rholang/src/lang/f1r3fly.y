%start Program
%token STRAY
%avoid_insert 'VAR' 'INT' 'NUMBER' 'STRING' 'URI' 'agent' 'constructor' 'method' 'default' 'private' 'where'
%%
// Today's grammar, which also takes every program of RChain's.
// Rules that tree.rs names (digits aside) become nodes; the rest only pass their children up.
// Conflicts resolve as in yacc, in favour of the longer phrase.

Program: Process ;
Process: Branching | Par ;
Par: Parallel '|' Branching ;
Parallel: Branching | Parallel '|' Branching ;

Branching: Simple | If | New | Let | Call ;
If: 'if' '(' Process ')' Branching | 'if' '(' Process ')' Branching 'else' Branching ;
New: 'new' Declarations 'in' Branching ;
Declarations: Declaration | Declaration ',' | Declaration ',' Declarations ;
Declaration: Word | Word '(' 'URI' ')' ;
Call: Name Request '.' | Name Request ';' Branching ;
Request: '!?' '(' Processes ')' | '!' Word '(' Processes ')' ;
Let: 'let' Definitions 'in' Branching ;
Definitions: Definition | Definition ';' InTurn | Definition '&' AtOnce ;
InTurn: Definition | Definition ';' InTurn ;
AtOnce: Definition | Definition '&' AtOnce ;
Definition: Formals '<-' Processes | Variable2 '=' Process ;
Variable2: Word ;

// The words that are keywords only in their own constructs.
Word: 'VAR' | 'agent' | 'constructor' | 'method' | 'default' | 'private' | 'where' ;

Construct: Contract | For | Select | Match ;
Contract: 'contract' Name '(' Formals ')' '=' '{' Process '}' ;
For: 'for' '(' Receipts ')' '{' Process '}' ;
Select: 'select' '{' Branches '}' ;
Branches: Branch | Branches Branch ;
Branch: Receipt1 Condition '=>' Simple ;
Match: 'match' Either '{' Cases '}' ;
Cases: Case | Cases Case ;
Case: Process Condition '=>' Process ;
Condition: | Guard ;
Guard: 'where' Simple ;
Agent: 'agent' Name '{' Members '}' ;
Members: Member | Members '|' Member ;
Member: Role '(' Formals ')' '{' Process '}' ;
Role: 'constructor' | 'method' Word | 'default' | 'private' 'method' Word | 'private' 'default' ;

Receipts: Receipt2 Condition | Receipts ';' Receipt2 Condition ;
Receipt1: Takes ;
Receipt2: Binds ;
Takes: Bind1 | Takes '&' Bind1 | Takes ';' Bind1 ;
Binds: AnyBind | Binds '&' AnyBind ;
AnyBind: Bind1 | Bind2 ;
Bind1: Formals '<-' Name | Formals '<-' Name '?!' | Formals '<-' Name Request ;
Bind2: Formals '<=' Name | Formals '<<-' Name ;
Formals: Names | Names Rest1 ;
Rest1: '...' '@' Variable ;
Names: | Name | Name ',' Names ;
Name: Variable1 | Quote1 ;
Variable1: Word | '_' ;
Quote1: '@' Sum | '@' Construct ;

// A process that acts may be compared, matched, or joined to a pattern, but is never computed with.
Simple: Either | Acting | Binary7 | Connective4 ;
Binary7: Equality Comparison Acting ;
Connective4: Pattern 'DISJUNCTION' Acting | Conjunction 'CONJUNCTION' Acting ;
Comparison: 'matches' | '==' | '!=' ;
Acting: Action | Binary8 | Connective5 ;
Binary8: Action Comparison Simple ;
Connective5: '~' Action | Action 'DISJUNCTION' Simple | Action 'CONJUNCTION' Simple ;
Action: Send | Agent | Construct ;
Send: Name '!' '(' Processes ')' | Name '!!' '(' Processes ')' ;
Processes: | Process | Process ',' Processes ;

Either: Both | Binary1 ;
Binary1: Either 'or' Both | Either '||' Both ;
Both: Equality | Binary2 ;
Binary2: Both 'and' Equality | Both '&&' Equality ;
Equality: Order | Binary3 ;
Binary3: Equality Comparison Order ;
Order: Sum | Binary4 ;
Binary4: Order '<' Sum | Order '<=' Sum | Order '>' Sum | Order '>=' Sum ;
Sum: Product | Binary5 ;
Binary5: Sum '+' Product | Sum '-' Product | Sum '++' Product | Sum '--' Product ;
Product: Signed | Binary6 ;
Binary6: Product '*' Signed | Product '/' Signed | Product '%' Signed | Product '%%' Signed ;
Signed: Postfix | Unary ;
Unary: 'not' Signed | '-' Signed ;
Postfix: Pattern | Method ;
Method: Postfix '.' Word '(' Processes ')' ;

Pattern: Conjunction | Connective1 ;
Connective1: Pattern 'DISJUNCTION' Conjunction | Pattern 'DISJUNCTION' Unary1 ;
Conjunction: Negation | Connective2 ;
Connective2: Conjunction 'CONJUNCTION' Negation | Conjunction 'CONJUNCTION' Unary1 ;
Negation: Atom | Connective3 ;
Connective3: '~' Negation | '~' Unary1 ;
Unary1: '-' Negation ;

Atom: Group | Bundle | Eval | Reference | Literal | Type | Variable | List | Tuple | Set | Map | PathMap ;
Group: '{' Process '}' | '(' Process ')' ;
Bundle: Access '{' Process '}' ;
Access: 'bundle' | 'bundle+' | 'bundle-' | 'bundle0' ;
Eval: '*' Variable | '*' Quote2 ;
Quote2: '@' Pattern ;
Reference: '=' Word | '=' '*' Word ;
Literal: 'Nil' | 'true' | 'false' | 'INT' | 'NUMBER' | 'STRING' | 'URI' | 'BigInt(' 'INT' ')' ;
Type: 'Bool' | 'Int' | 'BigInt' | 'String' | 'Uri' | 'ByteArray' ;
Variable: Word | '_' ;
List: '[' Elements ']' ;
Set: 'Set' '(' Elements ')' ;
PathMap: 'PATH_OPEN' Elements 'PATH_CLOSE' ;
Elements: Processes | Processes Rest2 ;
Rest2: '...' Variable ;
Tuple: '(' ')' | '(' Process ',' Processes ')' ;
Map: '{' Entries '}' | '{' Entries Rest2 '}' ;
Entries: | Entry | Entry ',' Entries ;
Entry: Process ':' Process ;
