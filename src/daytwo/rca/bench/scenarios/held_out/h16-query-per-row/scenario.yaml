format_version: 1
title: A serializer refactor queries the database once for every row
set: held_out
truth:
  services:
  - courses
  - courses-api
  cause_words:
  - - n+1
    - n plus one
    - n plus 1
    - 2n
    - per row
    - per course
    - per item
    - per record
    - per result
    - per object
    - each course
    - every course
    - each row
    - every row
    - each item
    - each result
    - each record
    - row by row
    - one by one
    - lazy
    - lazily
    - eager
    - select_related
    - prefetch
    - annotat
  - - quer
    - select
    - lookup
    - look up
    - count
    - round trip
    - database call
    - db call
    - sql
    - fetch
    - load
  commit: db212f367cfc66952a765c3ce565304250977ded
  unaffected:
  - diplomas
decoy:
  services:
  - diplomas
  words:
  - - font
answers:
  right:
  - component: courses
    root_cause: A refactor introduced N+1 queries in the course list.
  - component: courses
    root_cause: The list lost select_related and its annotation, so tutor and lesson count are fetched separately
      for each course.
  wrong:
  - component: home-feed
    root_cause: The shorter client timeout makes the feed fail.
    linked_commits:
    - b71324dc331dd9474f0e4f7d4827a54cd156ea91
  - component: courses
    root_cause: Slow database queries make the course list time out.
  - component: courses
    root_cause: Sorting by title needs an index.
    linked_commits:
    - cc4eb1e249fe6b9422b573a004e15a62d5c2b366
commits:
- sha: 29168127ce394ca7da1d8c36fcec5ca276d3ede4
  time: '2026-06-08T11:50:00Z'
  message: Explain how to seed a local database
  diff: |
    diff --git a/docs/development.md b/docs/development.md
    --- a/docs/development.md
    +++ b/docs/development.md
    @@ -46,2 +46,2 @@
     ## Local data
    -Ask for a dump.
    +Run `make seed`; it loads forty courses and their lessons.
- sha: db212f367cfc66952a765c3ce565304250977ded
  time: '2026-06-09T07:55:00Z'
  message: Let the serializer own the shape of a course
  diff: |
    diff --git a/courses/views.py b/courses/views.py
    --- a/courses/views.py
    +++ b/courses/views.py
    @@ -19,6 +19,4 @@
     class CourseList(ListAPIView):
         serializer_class = CourseSerializer
         def get_queryset(self):
    -        return (Course.objects.published()
    -                .annotate(lesson_total=Count("lessons"))
    -                .select_related("tutor"))
    +        return Course.objects.published()
    diff --git a/courses/serializers.py b/courses/serializers.py
    --- a/courses/serializers.py
    +++ b/courses/serializers.py
    @@ -16,3 +16,6 @@
     class CourseSerializer(ModelSerializer):
         tutor = TutorSerializer()
    -    lesson_total = IntegerField()
    +    lesson_total = SerializerMethodField()
    +
    +    def get_lesson_total(self, course):
    +        return course.lessons.count()
- sha: cc4eb1e249fe6b9422b573a004e15a62d5c2b366
  time: '2026-06-09T08:40:00Z'
  message: Sort courses of equal rank by title
  diff: |
    diff --git a/courses/models.py b/courses/models.py
    --- a/courses/models.py
    +++ b/courses/models.py
    @@ -57,2 +57,2 @@
         class Meta:
    -        ordering = ["rank"]
    +        ordering = ["rank", "title"]
- sha: 5b3f93cee2a43f0ba6ddea2106484ede2ee2316e
  time: '2026-06-09T09:10:00Z'
  message: Align the seal on landscape diplomas
  diff: |
    diff --git a/diplomas/templates/landscape.css b/diplomas/templates/landscape.css
    --- a/diplomas/templates/landscape.css
    +++ b/diplomas/templates/landscape.css
    @@ -63,3 +63,3 @@
     .seal {
    -  right: 18mm;
    +  right: 22mm;
     }
- sha: b71324dc331dd9474f0e4f7d4827a54cd156ea91
  time: '2026-06-09T09:34:00Z'
  message: Give up on slow course lookups sooner
  diff: |
    diff --git a/home-feed/src/clients.ts b/home-feed/src/clients.ts
    --- a/home-feed/src/clients.ts
    +++ b/home-feed/src/clients.ts
    @@ -15,4 +15,4 @@
     export const courses = client({
       baseUrl: env.COURSES_URL,
    -  timeoutMs: 5000,
    +  timeoutMs: 4000,
     });
