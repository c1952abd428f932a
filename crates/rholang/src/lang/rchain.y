%start Program
%token STRAY
%avoid_insert 'VAR' 'INT' 'STRING' 'URI'
%%
// RChain's grammar of 2022. The generator `rholang-1` reads with it, so it must never change.
// Rules that tree.rs names (digits aside) become nodes; the rest only pass their children up.
// Conflicts resolve as in yacc, in favour of the longer phrase.

Program: Process ;
Process: Branching | Par ;
Par: Parallel '|' Branching ;
Parallel: Branching | Parallel '|' Branching ;

Branching: Construct | If | New | Call ;
If: 'if' '(' Process ')' Construct | 'if' '(' Process ')' Construct 'else' Branching ;
New: 'new' Declarations 'in' Branching ;
Declarations: Declaration | Declarations ',' Declaration ;
Declaration: 'VAR' | 'VAR' '(' 'URI' ')' ;
Call: Name '!?' '(' Processes ')' '.' | Name '!?' '(' Processes ')' ';' Branching ;

Construct: Simple | Contract | For | Select | Match | Bundle | Let ;
Contract: 'contract' Name '(' Formals ')' '=' '{' Process '}' ;
For: 'for' '(' Receipts ')' '{' Process '}' ;
Select: 'select' '{' Branches '}' ;
Branches: Branch | Branches Branch ;
Branch: Receipt1 '=>' Simple ;
Match: 'match' Either '{' Cases '}' ;
Cases: Case | Cases Case ;
Case: Pattern '=>' Simple ;
Bundle: Access '{' Process '}' ;
Access: 'bundle' | 'bundle+' | 'bundle-' | 'bundle0' ;
Let: 'let' Definitions 'in' '{' Process '}' ;
Definitions: Definition | Definition ';' InTurn | Definition '&' AtOnce ;
InTurn: Definition | Definition ';' InTurn ;
AtOnce: Definition | Definition '&' AtOnce ;
Definition: Formals '<-' Processes ;

Receipts: AnyReceipt | Receipts ';' AnyReceipt ;
AnyReceipt: Receipt1 | Receipt2 | Receipt3 ;
Receipt1: Takes ;
Receipt2: Repeats ;
Receipt3: Peeks ;
Takes: Bind1 | Takes '&' Bind1 ;
Repeats: Bind2 | Repeats '&' Bind2 ;
Peeks: Bind3 | Peeks '&' Bind3 ;
Bind1: Formals '<-' Name | Formals '<-' Name '?!' | Formals '<-' Name '!?' '(' Processes ')' ;
Bind2: Formals '<=' Name ;
Bind3: Formals '<<-' Name ;
Formals: Names | Names Rest1 ;
Rest1: '...' '@' Variable ;
Names: | Name | Name ',' Names ;
Name: Variable1 | Quote ;
Variable1: 'VAR' | '_' ;
Quote: '@' Quotable ;

Simple: Either | Send ;
Send: Name '!' '(' Processes ')' | Name '!!' '(' Processes ')' ;
Processes: | Process | Process ',' Processes ;

Either: Both | Binary1 ;
Binary1: Either 'or' Both | Either '||' Both ;
Both: Equality | Binary2 ;
Binary2: Both 'and' Equality | Both '&&' Equality ;
Equality: Order | Binary3 ;
Binary3: Order 'matches' Order | Equality '==' Order | Equality '!=' Order ;
Order: Sum | Binary4 ;
Binary4: Order '<' Sum | Order '<=' Sum | Order '>' Sum | Order '>=' Sum ;
Sum: Product | Binary5 ;
Binary5: Sum '+' Product | Sum '-' Product | Sum '++' Product | Sum '--' Product ;
Product: Signed | Binary6 ;
Binary6: Product '*' Signed | Product '/' Signed | Product '%' Signed | Product '%%' Signed ;
Signed: Postfix | Unary ;
Unary: 'not' Signed | '-' Signed ;
Postfix: Quotable | Method | Group1 ;
Method: Postfix '.' 'VAR' '(' Processes ')' ;
Group1: '(' Either ')' ;
Quotable: Pattern | Eval ;
Eval: '*' Name ;

Pattern: Conjunction | Connective1 | Reference ;
Connective1: Pattern 'DISJUNCTION' Conjunction ;
Reference: '=' 'VAR' | '=' '*' 'VAR' ;
Conjunction: Negation | Connective2 ;
Connective2: Conjunction 'CONJUNCTION' Negation ;
Negation: Atom | Connective3 ;
Connective3: '~' Negation ;

Atom: Group2 | Literal | Type | Variable | List | Tuple | Set | Map ;
Group2: '{' Process '}' ;
Literal: 'Nil' | 'true' | 'false' | 'INT' | 'STRING' | 'URI' | 'BigInt(' 'INT' ')' ;
Type: 'Bool' | 'Int' | 'BigInt' | 'String' | 'Uri' | 'ByteArray' ;
Variable: 'VAR' | '_' ;
List: '[' Elements ']' ;
Set: 'Set' '(' Elements ')' ;
Elements: Processes | Processes Rest2 ;
Rest2: '...' Variable ;
Tuple: '(' Process ',)' | '(' Process ',' Processes ')' ;
Map: '{' Entries '}' | '{' Entries Rest2 '}' ;
Entries: | Entry | Entry ',' Entries ;
Entry: Process ':' Process ;
